/* The small tables that point at strings, units and entries. */
#include "formats/dwarf/parts.h"

void dwarf_walk_string_offsets(struct part *part)
{
    /* Before DWARF 5 it is a bare array, and exists only in split files. */
    bool bare = part->family == FAMILY_SPLIT && part->dwarf->split_version < 5;
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        struct format format = {.offset_size = 4};
        struct cursor unit;
        if (bare)
            unit = cursor_take(&cursor, cursor.end);
        else
            unit = part_take_unit(part, &cursor, &format);
        if (!bare && cursor_more(&unit) && (cursor_number(&unit, 2) != 5 || cursor_number(&unit, 2)))
            part_fail(part, format.start, "unknown version");
        while (part_sound(part, &unit, format.start) && cursor_more(&unit))
            part_string_offset(part, &unit, format.offset_size, part_sibling(part, PART_STR));
    }
}

/* Moves past the offset of a unit. Returns where that unit starts, and in `units` its section. */
static uint64_t take_unit_offset(struct part *part, struct cursor *cursor, size_t size, struct part **units)
{
    struct cursor field = *cursor;
    *units = part_sibling(part, PART_INFO);
    uint64_t start = part_read(part, cursor, size, units);
    if (part->dwarf->pass != PASS_OFFSETS)
        *units = NULL;
    part_reference(part, &field, size, *units, 0);
    return start;
}

/* A skeleton's names give offsets in its split unit, which lie past the skeleton's own end or in another
 * file. */
static bool is_skeleton_file(const struct part *part)
{
    if (part->kind != PART_GNU_PUBNAMES)
        return false;
    return elf_find(part->dwarf->elf, ".debug_addr");
}

void dwarf_walk_pubnames(struct part *part)
{
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        struct format format;
        struct part *units;
        struct cursor set = part_take_unit(part, &cursor, &format);
        if (!cursor_more(&set))
            continue;
        cursor_skip(&set, 2);
        uint64_t start = take_unit_offset(part, &set, format.offset_size, &units);
        part_reference(part, &set, format.offset_size, units, start);
        if (units && is_skeleton_file(part))
            units = NULL;
        for (struct cursor peek = set; cursor_more(&set) && part_read(part, &peek, format.offset_size, NULL);
             peek = set) {
            part_reference(part, &set, format.offset_size, units, start);
            cursor_skip(&set, part->kind == PART_GNU_PUBNAMES);
            part_inline_string(part, &set);
        }
        part_sound(part, &set, format.start);
    }
}

void dwarf_walk_aranges(struct part *part)
{
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        struct format format;
        struct part *units;
        struct cursor set = part_take_unit(part, &cursor, &format);
        if (cursor_skip(&set, 2))
            take_unit_offset(part, &set, format.offset_size, &units);
    }
}

void dwarf_walk_gdb_index(struct part *part)
{
    struct cursor cursor = cursor_on(part->section->data, false);
    uint64_t version = cursor_number(&cursor, 4), units_at = cursor_number(&cursor, 4);
    uint64_t types_at = cursor_number(&cursor, 4), end = cursor_number(&cursor, 4);
    if (version < 4 || version > 9)
        part_fail(part, 0, "unknown version %" PRIu64, version);
    struct part *info = part_sibling(part, PART_INFO), *types = part_sibling(part, PART_TYPES);
    for (cursor = cursor_at(cursor, units_at); cursor.at < end && part_sound(part, &cursor, 0);) {
        bool is_type = cursor.at >= types_at;
        struct part *units = info;
        if (is_type && types)
            units = types;
        struct cursor peek = cursor;
        uint64_t start = cursor_number(&peek, 8);
        part_reference(part, &cursor, 8, units, 0);
        part_reference(part, &cursor, 8, units, start); /* The unit's length, or the type's place in it. */
        cursor_skip(&cursor, is_type ? 8 : 0);
    }
}
