/* Line tables: the directories and files in their headers. */
#include "formats/dwarf/parts.h"

static void walk_old_list(struct part *part, struct cursor *cursor, int numbers)
{
    while (cursor_more(cursor) && cursor->data[cursor->at]) {
        part_inline_string(part, cursor);
        for (int i = 0; i < numbers; i++)
            cursor_leb(cursor);
    }
    cursor_skip(cursor, 1);
}

static void walk_new_list(struct part *part, struct cursor *cursor, const struct format *format)
{
    uint64_t forms[UINT8_MAX], form_count = cursor_number(cursor, 1);
    for (uint64_t i = 0; i < form_count; i++) {
        cursor_leb(cursor);
        forms[i] = cursor_leb(cursor);
    }
    uint64_t count = cursor_leb(cursor);
    cursor->overrun |= form_count && count > cursor->end - cursor->at;
    for (; count && form_count && part_sound(part, cursor, format->start); count--)
        for (uint64_t i = 0; i < form_count; i++)
            dwarf_walk_form(part, cursor, format, forms[i]);
}

static void walk_header(struct part *part, struct cursor unit, struct format format)
{
    format.version = cursor_number(&unit, 2);
    if (format.version < 2 || format.version > 5)
        part_fail(part, format.start, "unknown line table version %" PRIu64, format.version);
    cursor_skip(&unit, format.version == 5 ? 2 : 0);
    format.address_size = elf_word(part->dwarf->elf);
    struct cursor field = unit;
    uint64_t length = part_read(part, &unit, format.offset_size, NULL);
    part_reference(part, &field, format.offset_size, part, unit.at);

    struct cursor header = cursor_take(&unit, length);
    cursor_skip(&header, format.version >= 4 ? 5 : 4);
    cursor_skip(&header, cursor_number(&header, 1) - 1); /* The lengths of the standard opcodes. */
    if (!part_sound(part, &header, format.start))
        return;
    if (format.version < 5) {
        walk_old_list(part, &header, 0);
        walk_old_list(part, &header, 3);
    } else {
        walk_new_list(part, &header, &format);
        walk_new_list(part, &header, &format);
    }
    part_sound(part, &header, format.start);
}

void dwarf_walk_lines(struct part *part)
{
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        struct format format;
        struct cursor unit = part_take_unit(part, &cursor, &format);
        if (cursor_more(&unit))
            walk_header(part, unit, format);
    }
}
