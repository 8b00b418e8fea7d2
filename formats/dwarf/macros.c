/* .debug_macro, and its forerunner .debug_macinfo. */
#include "formats/dwarf/parts.h"

enum { WIDE_OFFSETS = 1, HAS_LINE_OFFSET = 2, HAS_OPCODE_TABLE = 4, KNOWN_FLAGS = 7 };
enum { MACINFO_VENDOR = 0xff, OPCODES = 256, MOST_OPERANDS = 64 };

/* The operands of each opcode. `l` is a LEB128, `t` inline text, `s` a string and `m` a macro unit; capitals
 * are in the dwz file. */
static const char *const operands[] = {"",  "lt", "lt", "ll", "",   "ls", "ls",
                                       "m", "lS", "lS", "M",  "ll", "ll"};

static void walk_operand(struct part *part, struct cursor *cursor, size_t size, char letter)
{
    bool split = part->family == FAMILY_SPLIT;
    /* In a split unit, gcc writes an index under the offset's opcode. */
    if (letter == 'l' || (letter == 's' && split))
        cursor_leb(cursor);
    else if (letter == 't')
        part_inline_string(part, cursor);
    else if (letter == 's')
        part_string_offset(part, cursor, size, part_sibling(part, PART_STR));
    else if (letter == 'S' && part->dwarf->shared)
        part_string_offset(part, cursor, size, part_shared(part, PART_STR));
    else if (letter == 'M')
        part_reference(part, cursor, size, part_shared(part, PART_MACRO), 0);
    else if (letter == 'm' && !split)
        part_reference(part, cursor, size, part, 0);
    else
        cursor_skip(cursor, size);
}

static void walk_operands(struct part *part, struct cursor *cursor, size_t size, const char *letters)
{
    for (; *letters; letters++)
        walk_operand(part, cursor, size, *letters);
}

/* A header may give the forms of each opcode's operands, so that a reader can pass over a vendor's. */
static void read_opcode_table(struct cursor *cursor, struct span *forms)
{
    for (uint64_t count = cursor_number(cursor, 1); count; count--) {
        uint64_t opcode = cursor_number(cursor, 1);
        forms[opcode] = cursor_rest(cursor_take(cursor, cursor_leb(cursor)));
        cursor->overrun |= forms[opcode].size > MOST_OPERANDS;
    }
}

static void walk_macro_unit(struct part *part, struct cursor *cursor, struct span *forms)
{
    struct format format = {.start = cursor->at, .address_size = elf_word(part->dwarf->elf)};
    format.version = cursor_number(cursor, 2);
    uint64_t flags = cursor_number(cursor, 1);
    if (flags & WIDE_OFFSETS)
        format.offset_size = 8;
    else
        format.offset_size = 4;
    if ((format.version != 4 && format.version != 5) || flags > KNOWN_FLAGS)
        part_fail(part, format.start, "unknown macro table version %" PRIu64 " or flags 0x%" PRIx64,
                  format.version, flags);
    if (flags & HAS_LINE_OFFSET)
        part_reference(part, cursor, format.offset_size,
                       part->family == FAMILY_SPLIT ? NULL : part_sibling(part, PART_LINE), 0);
    if (flags & HAS_OPCODE_TABLE)
        read_opcode_table(cursor, forms);
    for (uint64_t opcode; part_sound(part, cursor, format.start) && (opcode = cursor_number(cursor, 1));) {
        if (opcode < COUNT(operands))
            walk_operands(part, cursor, format.offset_size, operands[opcode]);
        else if (!forms[opcode].data)
            part_fail(part, cursor->at - 1, "unknown macro opcode 0x%" PRIx64, opcode);
        else
            for (size_t i = 0; i < forms[opcode].size; i++)
                dwarf_walk_form(part, cursor, &format, (uint8_t)forms[opcode].data[i]);
    }
    if (flags & HAS_OPCODE_TABLE)
        memset(forms, 0, OPCODES * sizeof *forms);
}

void dwarf_walk_macros(struct part *part)
{
    struct span forms[OPCODES] = {0};
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        size_t start = cursor.at;
        walk_macro_unit(part, &cursor, forms);
        part_sound(part, &cursor, start);
    }
}

void dwarf_walk_macinfo(struct part *part)
{
    struct cursor cursor = part_cursor(part);
    for (size_t start = 0; part_sound(part, &cursor, start) && cursor_more(&cursor);) {
        start = cursor.at;
        uint64_t opcode = cursor_number(&cursor, 1);
        if (opcode > 4 && opcode != MACINFO_VENDOR)
            part_fail(part, start, "unknown macro opcode 0x%" PRIx64, opcode);
        else
            walk_operands(part, &cursor, 4, opcode == MACINFO_VENDOR ? "lt" : operands[opcode]);
    }
}
