/* Location expressions and lists. They matter only when entries move, because some operations name an entry.
 */
#include "formats/dwarf/parts.h"

#include <dwarf.h>

/* Operands: a digit is so many bytes, `a` an address, `l` a LEB128, `b` a block after a LEB128 length, `c`
 * one after a byte, `e` a nested expression. Of entries: `s` is in the section; `H`, `W` and `L` (2, 4,
 * LEB128) in the unit. */
static const struct {
    uint8_t first, last;
    const char *operands;
} operations[] = {
    {DW_OP_lit0, DW_OP_reg31, ""},
    {DW_OP_breg0, DW_OP_fbreg, "l"},
    {DW_OP_addr, DW_OP_addr, "a"},
    {DW_OP_deref, DW_OP_deref, ""},
    {DW_OP_const1u, DW_OP_const1s, "1"},
    {DW_OP_const2u, DW_OP_const2s, "2"},
    {DW_OP_const4u, DW_OP_const4s, "4"},
    {DW_OP_const8u, DW_OP_const8s, "8"},
    {DW_OP_constu, DW_OP_consts, "l"},
    {DW_OP_pick, DW_OP_pick, "1"},
    {DW_OP_plus_uconst, DW_OP_plus_uconst, "l"},
    {DW_OP_bra, DW_OP_bra, "2"},
    {DW_OP_dup, DW_OP_ne, ""}, /* This range comes after the three rows that lie inside it. */
    {DW_OP_skip, DW_OP_skip, "2"},
    {DW_OP_bregx, DW_OP_bregx, "ll"},
    {DW_OP_piece, DW_OP_piece, "l"},
    {DW_OP_deref_size, DW_OP_xderef_size, "1"},
    {DW_OP_nop, DW_OP_push_object_address, ""},
    {DW_OP_call2, DW_OP_call2, "H"},
    {DW_OP_call4, DW_OP_call4, "W"},
    {DW_OP_call_ref, DW_OP_call_ref, "s"},
    {DW_OP_form_tls_address, DW_OP_call_frame_cfa, ""},
    {DW_OP_bit_piece, DW_OP_bit_piece, "ll"},
    {DW_OP_implicit_value, DW_OP_implicit_value, "b"},
    {DW_OP_stack_value, DW_OP_stack_value, ""},
    {DW_OP_implicit_pointer, DW_OP_implicit_pointer, "sl"},
    {DW_OP_addrx, DW_OP_constx, "l"},
    {DW_OP_entry_value, DW_OP_entry_value, "e"},
    {DW_OP_const_type, DW_OP_const_type, "Lc"},
    {DW_OP_regval_type, DW_OP_regval_type, "lL"},
    {DW_OP_deref_type, DW_OP_xderef_type, "1L"},
    {DW_OP_convert, DW_OP_reinterpret, "L"},
    {DW_OP_GNU_push_tls_address, DW_OP_GNU_push_tls_address, ""},
    {DW_OP_GNU_uninit, DW_OP_GNU_uninit, ""},
    {DW_OP_GNU_implicit_pointer, DW_OP_GNU_implicit_pointer, "sl"},
    {DW_OP_GNU_entry_value, DW_OP_GNU_entry_value, "e"},
    {DW_OP_GNU_const_type, DW_OP_GNU_const_type, "Lc"},
    {DW_OP_GNU_regval_type, DW_OP_GNU_regval_type, "lL"},
    {DW_OP_GNU_deref_type, DW_OP_GNU_deref_type, "1L"},
    {DW_OP_GNU_convert, DW_OP_GNU_convert, "L"},
    {DW_OP_GNU_reinterpret, DW_OP_GNU_reinterpret, "L"},
    {DW_OP_GNU_parameter_ref, DW_OP_GNU_parameter_ref, "W"},
    {DW_OP_GNU_addr_index, DW_OP_GNU_const_index, "l"},
    {DW_OP_GNU_variable_value, DW_OP_GNU_variable_value, "s"},
};

/* The operands of the entries of DWARF 5's lists, in the letters of the table above. The last is gcc's pair
 * of views. */
static const char *const list_entries[] = {"", "l", "lle", "lle", "lle", "e", "a", "aae", "ale", "ll"};

enum { DEEPEST_EXPRESSION = 16 };

struct walk {
    struct part *part, *units;
    const struct format *format;
    int depth;
};

static void walk_expression(struct walk walk, struct cursor cursor);

static void walk_operands(struct walk walk, struct cursor *cursor, const char *operands)
{
    const struct format *format = walk.format;
    for (; *operands; operands++) {
        const char *in_unit = strchr("L H W", *operands);
        if (in_unit)
            part_reference(walk.part, cursor, strlen("L H W") - strlen(in_unit), walk.units, format->start);
        else if (*operands == 's')
            part_reference(walk.part, cursor,
                           format->version == 2 ? format->address_size : format->offset_size,
                           part_sibling(walk.units, PART_INFO), 0);
        else if (*operands == 'e')
            walk_expression(walk, cursor_take(cursor, cursor_leb(cursor)));
        else if (*operands == 'l')
            cursor_leb(cursor);
        else if (*operands == 'b' || *operands == 'c')
            cursor_skip(cursor, *operands == 'b' ? cursor_leb(cursor) : cursor_number(cursor, 1));
        else
            cursor_skip(cursor, *operands == 'a' ? format->address_size : (size_t)(*operands - '0'));
    }
}

static void walk_expression(struct walk walk, struct cursor cursor)
{
    size_t start = cursor.at;
    cursor.overrun |= ++walk.depth > DEEPEST_EXPRESSION;
    while (part_sound(walk.part, &cursor, start) && cursor_more(&cursor)) {
        uint64_t code = cursor_number(&cursor, 1);
        size_t row = 0;
        while (row < COUNT(operations) && (code < operations[row].first || code > operations[row].last))
            row++;
        if (row == COUNT(operations))
            part_fail(walk.part, cursor.at - 1, "unknown location operation 0x%" PRIx64, code);
        else
            walk_operands(walk, &cursor, operations[row].operands);
    }
}

void dwarf_walk_expression(struct part *part, struct cursor expression, struct part *units,
                           const struct format *format)
{
    walk_expression((struct walk){part, units, format, 0}, expression);
}

/* Returns false at the end of the list. Relocated addresses may read as 0, but the end's are never relocated.
 */
static bool walk_old_entry(struct walk walk, struct cursor *cursor)
{
    size_t size = walk.format->address_size;
    bool relocated = table_get(&walk.part->relocated, cursor->at);
    uint64_t low = cursor_number(cursor, size), high = cursor_number(cursor, size);
    if (!low && !high && !relocated)
        return false;
    if (low != (size < 8 ? ((uint64_t)1 << 8 * size) - 1 : UINT64_MAX))
        walk_expression(walk, cursor_take(cursor, cursor_number(cursor, 2)));
    return true;
}

static bool walk_new_entry(struct walk walk, struct cursor *cursor)
{
    uint64_t kind = cursor_number(cursor, 1);
    if (kind >= COUNT(list_entries))
        part_fail(walk.part, cursor->at - 1, "unknown location list entry 0x%" PRIx64, kind);
    else
        walk_operands(walk, cursor, list_entries[kind]);
    return kind != DW_LLE_end_of_list;
}

void dwarf_walk_locations(struct part *lists, uint64_t offset, struct part *units,
                          const struct format *format)
{
    struct walk walk = {lists, units, format, 0};
    struct cursor cursor = cursor_at(part_cursor(lists), offset);
    for (bool more = true;
         more && part_sound(lists, &cursor, (size_t)offset) && !table_get(&lists->visited, cursor.at);) {
        table_put(&lists->visited, cursor.at, 1);
        more = (format->version < 5 ? walk_old_entry : walk_new_entry)(walk, &cursor);
    }
}

void dwarf_walk_location_table(struct part *lists, uint64_t base, struct part *units,
                               const struct format *format)
{
    struct cursor cursor = cursor_at(part_cursor(lists), base - 4);
    for (uint64_t count = cursor_number(&cursor, 4); count && part_sound(lists, &cursor, (size_t)base);
         count--)
        dwarf_walk_locations(lists, base + part_read(lists, &cursor, format->offset_size, NULL), units,
                             format);
}
