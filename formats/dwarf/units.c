/* .debug_info and .debug_types. Each abbreviation is compiled into the few steps that the pass cares about.
 */
#include "formats/dwarf/parts.h"

#include <dwarf.h>

enum action {
    DO_UNKNOWN,
    DO_UNKNOWN_OFFSET,
    DO_SKIP,
    DO_LEB,
    DO_INLINE_STRING,
    DO_STRING,
    DO_LINE_STRING,
    DO_SHARED_STRING,
    DO_BLOCK,
    DO_EXPRESSION,
    DO_INDIRECT,
    DO_UNIT_REFERENCE,
    DO_SECTION_REFERENCE,
    DO_SHARED_REFERENCE,
    DO_OFFSET,
    DO_LOCATIONS,
    DO_LOCATION_TABLE,
    DO_SPLIT_ID,
    DO_END,
};

/* Sizes that depend on the unit. A length or reference of size 0 is a LEB128. */
enum { OFFSET = 0xf0, ADDRESS, REFERENCE };

static const struct form {
    uint16_t code;
    uint8_t action, size;
} forms[] = {
    {DW_FORM_strp, DO_STRING, OFFSET},
    {DW_FORM_data1, DO_SKIP, 1},
    {DW_FORM_ref4, DO_UNIT_REFERENCE, 4},
    {DW_FORM_data2, DO_SKIP, 2},
    {DW_FORM_data4, DO_SKIP, 4},
    {DW_FORM_data8, DO_SKIP, 8},
    {DW_FORM_data16, DO_SKIP, 16},
    {DW_FORM_addr, DO_SKIP, ADDRESS},
    {DW_FORM_flag, DO_SKIP, 1},
    {DW_FORM_flag_present, DO_SKIP, 0},
    {DW_FORM_implicit_const, DO_SKIP, 0},
    {DW_FORM_sec_offset, DO_SKIP, OFFSET},
    {DW_FORM_exprloc, DO_EXPRESSION, 0},
    {DW_FORM_string, DO_INLINE_STRING, 0},
    {DW_FORM_line_strp, DO_LINE_STRING, OFFSET},
    {DW_FORM_ref_sig8, DO_SKIP, 8},
    {DW_FORM_sdata, DO_LEB, 0},
    {DW_FORM_udata, DO_LEB, 0},
    {DW_FORM_strx, DO_LEB, 0},
    {DW_FORM_strx1, DO_SKIP, 1},
    {DW_FORM_strx2, DO_SKIP, 2},
    {DW_FORM_strx3, DO_SKIP, 3},
    {DW_FORM_strx4, DO_SKIP, 4},
    {DW_FORM_addrx, DO_LEB, 0},
    {DW_FORM_addrx1, DO_SKIP, 1},
    {DW_FORM_addrx2, DO_SKIP, 2},
    {DW_FORM_addrx3, DO_SKIP, 3},
    {DW_FORM_addrx4, DO_SKIP, 4},
    {DW_FORM_loclistx, DO_LEB, 0},
    {DW_FORM_rnglistx, DO_LEB, 0},
    {DW_FORM_block, DO_BLOCK, 0},
    {DW_FORM_block1, DO_BLOCK, 1},
    {DW_FORM_block2, DO_BLOCK, 2},
    {DW_FORM_block4, DO_BLOCK, 4},
    {DW_FORM_ref1, DO_UNIT_REFERENCE, 1},
    {DW_FORM_ref2, DO_UNIT_REFERENCE, 2},
    {DW_FORM_ref8, DO_UNIT_REFERENCE, 8},
    {DW_FORM_ref_udata, DO_UNIT_REFERENCE, 0},
    {DW_FORM_ref_addr, DO_SECTION_REFERENCE, REFERENCE},
    {DW_FORM_indirect, DO_INDIRECT, 0},
    {DW_FORM_ref_sup4, DO_SHARED_REFERENCE, 4},
    {DW_FORM_ref_sup8, DO_SHARED_REFERENCE, 8},
    {DW_FORM_strp_sup, DO_SHARED_STRING, OFFSET},
    {DW_FORM_GNU_ref_alt, DO_SHARED_REFERENCE, OFFSET},
    {DW_FORM_GNU_strp_alt, DO_SHARED_STRING, OFFSET},
    {DW_FORM_GNU_addr_index, DO_LEB, 0},
    {DW_FORM_GNU_str_index, DO_LEB, 0},
};

enum { LLVM_STMT_SEQUENCE = 0x3e0c, GNU_LOCVIEWS = 0x2137, GNU_ENTRY_VIEW = 0x2138, GNU_BIAS = 0x2305 };

/* Attributes whose value may be an offset into another section. DO_SKIP is for a section that never moves,
 * and for a vendor's number that only looks like an offset. Any other offset is refused. */
static const struct {
    uint16_t code;
    uint8_t action, target;
} pointers[] = {
    {DW_AT_stmt_list, DO_OFFSET, PART_LINE},
    {DW_AT_macro_info, DO_OFFSET, PART_MACINFO},
    {DW_AT_macros, DO_OFFSET, PART_MACRO},
    {DW_AT_GNU_macros, DO_OFFSET, PART_MACRO},
    {DW_AT_location, DO_LOCATIONS, 0},
    {DW_AT_string_length, DO_LOCATIONS, 0},
    {DW_AT_return_addr, DO_LOCATIONS, 0},
    {DW_AT_frame_base, DO_LOCATIONS, 0},
    {DW_AT_segment, DO_LOCATIONS, 0},
    {DW_AT_static_link, DO_LOCATIONS, 0},
    {DW_AT_use_location, DO_LOCATIONS, 0},
    {DW_AT_vtable_elem_location, DO_LOCATIONS, 0},
    {DW_AT_data_member_location, DO_LOCATIONS, 0},
    {DW_AT_loclists_base, DO_LOCATION_TABLE, 0},
    {LLVM_STMT_SEQUENCE, DO_OFFSET, PART_LINE},
    {DW_AT_ranges, DO_SKIP, 0},
    {DW_AT_start_scope, DO_SKIP, 0},
    {DW_AT_addr_base, DO_SKIP, 0},
    {DW_AT_rnglists_base, DO_SKIP, 0},
    {DW_AT_str_offsets_base, DO_SKIP, 0},
    {DW_AT_GNU_addr_base, DO_SKIP, 0},
    {DW_AT_GNU_ranges_base, DO_SKIP, 0},
    {DW_AT_GNU_pubnames, DO_SKIP, 0}, /* Readers take these two as flags. */
    {DW_AT_GNU_pubtypes, DO_SKIP, 0},
    {DW_AT_GNU_dwo_id, DO_SKIP, 0},
    {DW_AT_GNU_odr_signature, DO_SKIP, 0},
    {DW_AT_GNU_discriminator, DO_SKIP, 0},
    {DW_AT_GNU_numerator, DO_SKIP, 0},
    {DW_AT_GNU_denominator, DO_SKIP, 0},
    {DW_AT_MIPS_fde, DO_SKIP, 0},
    {GNU_LOCVIEWS, DO_SKIP, 0},
    {GNU_ENTRY_VIEW, DO_SKIP, 0},
    {GNU_BIAS, DO_SKIP, 0},
};

struct step {
    uint32_t skip; /* Bytes before it that need no look. */
    uint16_t attribute, form;
    uint8_t action, size, target;
};

struct abbreviations {
    VEC(struct step) steps;
    VEC(size_t) in_order;   /* The first step for codes 1, 2, 3..., as nearly all tools number them. */
    struct table scattered; /* The first step, plus 1, for any other code. */
};

struct unit {
    struct part *part;
    struct format format;
    struct cursor body;
};

static void refine_pointer(struct step *step, const struct part *part, const struct format *format)
{
    enum pass pass = part->dwarf->pass;
    bool old_style = format->version < 4 && (step->form == DW_FORM_data4 || step->form == DW_FORM_data8) &&
                     step->attribute != DW_AT_data_member_location;
    if (step->form != DW_FORM_sec_offset && !old_style)
        return;
    size_t row = 0;
    while (row < COUNT(pointers) && pointers[row].code != step->attribute)
        row++;
    if (row == COUNT(pointers)) {
        if (pass == PASS_STRINGS && (!old_style || step->attribute >= DW_AT_lo_user))
            step->action = DO_UNKNOWN_OFFSET;
    } else if (part->family == FAMILY_SPLIT) {
        /* A split unit's offsets count from its own share of each section, so they do not move. This one
         * points into the other file. */
        if (pass == PASS_STRINGS && step->attribute == LLVM_STMT_SEQUENCE)
            step->action = DO_UNKNOWN_OFFSET;
    } else if (pass == (pointers[row].action == DO_OFFSET ? PASS_STRINGS : PASS_OFFSETS)) {
        step->action = pointers[row].action;
        step->target = pointers[row].target;
    }
}

static const struct form *form_for(uint64_t code)
{
    for (const struct form *form = forms; form < forms + COUNT(forms); form++)
        if (form->code == code)
            return form;
    return NULL;
}

static size_t form_size(const struct form *form, const struct format *format)
{
    switch (form->size) {
    case OFFSET:
        return format->offset_size;
    case ADDRESS:
        return format->address_size;
    case REFERENCE:
        if (format->version == 2)
            return format->address_size;
        return format->offset_size;
    default:
        return form->size;
    }
}

static struct step step_for(const struct part *part, const struct format *format, uint64_t attribute,
                            uint64_t code)
{
    struct step step = {.attribute = (uint16_t)attribute, .form = (uint16_t)code};
    const struct form *form = form_for(code);
    if (!form)
        return step;
    step.action = form->action;
    step.size = (uint8_t)form_size(form, format);
    enum pass pass = part->dwarf->pass;
    if (step.action == DO_BLOCK && format->version < 4 && attribute != DW_AT_const_value &&
        attribute != DW_AT_discr_list)
        step.action = DO_EXPRESSION;
    if (pass != PASS_OFFSETS && step.action == DO_EXPRESSION)
        step.action = DO_BLOCK;
    if (pass != PASS_OFFSETS && step.action >= DO_UNIT_REFERENCE && step.action <= DO_SHARED_REFERENCE) {
        if (step.size)
            step.action = DO_SKIP;
        else
            step.action = DO_LEB;
    }
    if (step.action == DO_SHARED_STRING && !part->dwarf->shared)
        step.action = DO_SKIP;
    if (pass == PASS_SPLIT_IDS && attribute == DW_AT_GNU_dwo_id && code == DW_FORM_data8)
        step.action = DO_SPLIT_ID;
    refine_pointer(&step, part, format);
    return step;
}

static void compile_entry(struct abbreviations *table, struct cursor *cursor, const struct unit *unit)
{
    cursor_leb(cursor); /* The tag, and whether it has children. */
    cursor_skip(cursor, 1);
    uint32_t skip = 0;
    for (uint64_t attribute, form;
         attribute = cursor_leb(cursor), form = cursor_leb(cursor), attribute || form;) {
        if (form == DW_FORM_implicit_const)
            cursor_leb(cursor);
        struct step step = step_for(unit->part, &unit->format, attribute, form);
        step.skip = skip;
        if (step.action == DO_SKIP)
            skip = skip + step.size;
        else
            skip = 0;
        if (step.action != DO_SKIP)
            vec_push(&table->steps, step);
    }
    vec_push(&table->steps, (struct step){skip, .action = DO_END});
}

static const struct abbreviations *abbreviations_for(const struct unit *unit, struct part *source,
                                                     uint64_t offset)
{
    struct dwarf *dwarf = unit->part->dwarf;
    const struct format *format = &unit->format;
    uint64_t place = (uint64_t)source->section->offset * 0x100000001 + offset;
    uint64_t key =
        (((place * 4 + dwarf->pass) * 4 + format->version - 2) * 2 + format->offset_size / 8) * 16 +
        format->address_size;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds numbers. */
    struct abbreviations *table = (struct abbreviations *)(uintptr_t)table_get(&dwarf->abbreviations, key);
    if (table)
        return table;
    table = pool_alloc(1, sizeof *table);
    struct cursor cursor = cursor_at(part_cursor(source), offset);
    for (uint64_t code; cursor_more(&cursor) && (code = cursor_leb(&cursor));) {
        if (code == table->in_order.count + 1)
            vec_push(&table->in_order, table->steps.count);
        else
            table_put(&table->scattered, code, table->steps.count + 1);
        compile_entry(table, &cursor, unit);
    }
    table_put(&dwarf->abbreviations, key, (uintptr_t)table);
    if (part_sound(source, &cursor, (size_t)offset))
        return table;
    return NULL;
}

static void note_split_id(const struct unit *unit, struct cursor *cursor)
{
    struct part *part = unit->part;
    uint64_t value = cursor_number(cursor, 8);
    if (part->dwarf->pass == PASS_SPLIT_IDS && !cursor->overrun)
        vec_push(part->dwarf->ids,
                 (struct split_id){value, cursor->data + cursor->at - 8, part->family != FAMILY_SPLIT});
}

static void walk_locations(const struct unit *unit, struct cursor *cursor, const struct step *step)
{
    struct part *lists = part_sibling(unit->part, unit->format.version < 5 ? PART_LOC : PART_LOCLISTS);
    uint64_t offset = part_read(unit->part, cursor, step->size, &lists);
    if (!lists)
        return;
    if (step->action == DO_LOCATIONS)
        dwarf_walk_locations(lists, offset, unit->part, &unit->format);
    else
        dwarf_walk_location_table(lists, offset, unit->part, &unit->format);
}

static void take_rare_step(const struct unit *unit, struct cursor *cursor, const struct step *step)
{
    struct part *part = unit->part;
    switch (step->action) {
    case DO_SKIP:
        cursor_skip(cursor, step->size);
        break;
    case DO_LEB:
        cursor_leb(cursor);
        break;
    case DO_INLINE_STRING:
        part_inline_string(part, cursor);
        break;
    case DO_STRING:
    case DO_LINE_STRING:
        part_string_offset(part, cursor, step->size,
                           part_sibling(part, step->action == DO_STRING ? PART_STR : PART_LINE_STR));
        break;
    case DO_SHARED_STRING:
        part_string_offset(part, cursor, step->size, part_shared(part, PART_STR));
        break;
    case DO_BLOCK:
    case DO_EXPRESSION: {
        struct cursor block =
            cursor_take(cursor, step->size ? cursor_number(cursor, step->size) : cursor_leb(cursor));
        if (step->action == DO_EXPRESSION)
            dwarf_walk_expression(part, block, part, &unit->format);
        break;
    }
    case DO_INDIRECT: {
        struct step direct = step_for(part, &unit->format, step->attribute, cursor_leb(cursor));
        if (direct.action == DO_INDIRECT)
            direct.action = DO_UNKNOWN;
        take_rare_step(unit, cursor, &direct);
        break;
    }
    case DO_UNIT_REFERENCE:
        part_reference(part, cursor, step->size, part, unit->format.start);
        break;
    case DO_SECTION_REFERENCE:
        part_reference(part, cursor, step->size, part_sibling(part, PART_INFO), 0);
        break;
    case DO_SHARED_REFERENCE:
        part_reference(part, cursor, step->size, part_shared(part, PART_INFO), 0);
        break;
    case DO_OFFSET:
        part_reference(part, cursor, step->size, part_sibling(part, step->target), 0);
        break;
    case DO_LOCATIONS:
    case DO_LOCATION_TABLE:
        walk_locations(unit, cursor, step);
        break;
    case DO_SPLIT_ID:
        note_split_id(unit, cursor);
        break;
    case DO_UNKNOWN_OFFSET:
        /* A relocation says where it points, and is moved with the others. */
        if (!table_get(&part->relocated, cursor->at))
            part_fail(part, cursor->at, "attribute 0x%x is an offset into a section that is not known",
                      step->attribute);
        cursor_skip(cursor, step->size);
        break;
    default:
        part_fail(part, cursor->at, "unknown form 0x%x", step->form);
        cursor->at = cursor->end;
    }
}

bool dwarf_walk_form(struct part *part, struct cursor *cursor, const struct format *format, uint64_t form)
{
    struct step step = step_for(part, format, 0, form);
    /* Outside a unit, nothing would move a reference to an entry. */
    if (form_for(form) && form_for(form)->action >= DO_EXPRESSION)
        step.action = DO_UNKNOWN;
    take_rare_step(&(struct unit){part, *format, *cursor}, cursor, &step);
    return !part->dwarf->failed;
}

/* The hot loop. Its cursor is never passed by address, so that it stays in registers. */
static void walk_entries(const struct unit *unit, struct cursor start, const struct abbreviations *table)
{
    struct cursor cursor = start;
    bool first_only = unit->part->dwarf->pass == PASS_SPLIT_IDS;
    /* Most references are to a string that is already placed. */
    const struct part *texts = part_sibling(unit->part, PART_STR);
    bool plain = texts && !unit->part->relocations && unit->part->dwarf->pass == PASS_STRINGS;
    const struct table *known_strings = NULL;
    if (plain)
        known_strings = &texts->by_old_offset;
    uint64_t place;
    for (bool more = true; more && cursor_more(&cursor); more = !first_only) {
        uint64_t code = cursor_leb(&cursor);
        if (!code)
            continue;
        uint64_t first;
        if (code <= table->in_order.count)
            first = table->in_order.at[code - 1] + 1;
        else
            first = table_get(&table->scattered, code);
        if (!first) {
            part_fail(unit->part, cursor.at - 1, "damaged: unknown abbreviation %" PRIu64, code);
            return;
        }
        for (const struct step *step = &table->steps.at[first - 1];
             cursor_skip(&cursor, step->skip) && step->action != DO_END; step++) {
            if (step->action == DO_STRING && step->size == 4 && known_strings &&
                cursor.end - cursor.at >= 4 &&
                (place =
                     table_get(known_strings, number_load(cursor.data + cursor.at, 4, cursor.big_endian)))) {
                cursor_put(&cursor, 4, place - 1);
            } else if (step->action == DO_LEB) {
                cursor_leb(&cursor);
            } else if (step->action == DO_BLOCK && !step->size) {
                cursor_skip(&cursor, cursor_leb(&cursor));
            } else {
                start = cursor;
                take_rare_step(unit, &start, step);
                cursor.at = start.at;
                cursor.overrun = start.overrun;
            }
        }
    }
    start = cursor;
    part_sound(unit->part, &start, unit->format.start);
}

static void walk_unit(struct unit *unit)
{
    struct part *part = unit->part, *source = part_sibling(part, PART_ABBREV);
    struct format *format = &unit->format;
    struct cursor cursor = unit->body;
    format->version = cursor_number(&cursor, 2);
    uint64_t type = DW_UT_compile;
    if (part->kind == PART_TYPES)
        type = DW_UT_type;
    if (format->version == 5) {
        type = cursor_number(&cursor, 1);
        format->address_size = (size_t)cursor_number(&cursor, 1);
    }
    uint64_t offset = part_read(part, &cursor, format->offset_size, &source);
    if (format->version < 5)
        format->address_size = (size_t)cursor_number(&cursor, 1);
    if (format->version < 2 || format->version > 5 || type < DW_UT_compile || type > DW_UT_split_type)
        part_fail(part, format->start, "unknown DWARF version %" PRIu64 " or unit type %" PRIu64,
                  format->version, type);
    if (!source || !format->address_size || format->address_size > 8)
        part_fail(part, format->start, "damaged unit header");
    if (!part_sound(part, &cursor, format->start) || !source)
        return;

    if (part->family == FAMILY_SPLIT)
        part->dwarf->split_version = format->version;
    if (type == DW_UT_skeleton || type == DW_UT_split_compile)
        note_split_id(unit, &cursor);
    if (type == DW_UT_type || type == DW_UT_split_type) {
        cursor_skip(&cursor, 8);
        part_reference(part, &cursor, format->offset_size, part->dwarf->pass == PASS_OFFSETS ? part : NULL,
                       format->start);
    }
    uint64_t share = table_get(&part->contributions, format->start);
    const struct abbreviations *table = abbreviations_for(unit, source, offset + (share ? share - 1 : 0));
    if (table)
        walk_entries(unit, cursor, table);
}

void dwarf_walk_units(struct part *part)
{
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        struct unit unit = {.part = part};
        unit.body = part_take_unit(part, &cursor, &unit.format);
        if (cursor_more(&unit.body))
            walk_unit(&unit);
    }
}
