/* A .dwp file's indexes, which give each unit's share of each section. */
#include "formats/dwarf/parts.h"

struct index {
    bool standard; /* DWARF 5, and not its GNU forerunner. */
    uint64_t columns, rows, slots;
    struct cursor ids, slot_rows, sections, offsets, sizes;
};

/* By section number, for the GNU format and then for DWARF 5. Sections that never change are PART_INERT. */
static const enum part_kind column_kinds[2][9] = {
    {PART_INERT, PART_INFO, PART_TYPES, PART_ABBREV, PART_LINE, PART_INERT, PART_INERT, PART_MACINFO,
     PART_MACRO},
    {PART_INERT, PART_INFO, PART_INERT, PART_ABBREV, PART_LINE, PART_INERT, PART_INERT, PART_MACRO,
     PART_INERT},
};

static bool read_index(struct part *part, struct index *index)
{
    struct cursor cursor = part_cursor(part), peek = cursor;
    index->standard = cursor_number(&peek, 2) == 5;
    if (cursor_number(&cursor, 4) != 2 && !index->standard)
        part_fail(part, 0, "unknown version");
    index->columns = cursor_number(&cursor, 4);
    index->rows = cursor_number(&cursor, 4);
    index->slots = cursor_number(&cursor, 4);
    cursor.overrun |= index->columns > 16 || index->slots & (index->slots - 1) || index->rows > index->slots;
    index->ids = cursor_take(&cursor, index->slots * 8);
    index->slot_rows = cursor_take(&cursor, index->slots * 4);
    index->sections = cursor_take(&cursor, index->columns * 4);
    index->offsets = cursor_take(&cursor, index->rows * index->columns * 4);
    index->sizes = cursor_take(&cursor, index->rows * index->columns * 4);
    return part_sound(part, &cursor, 0);
}

static struct part *take_column(const struct part *part, const struct index *index, struct cursor *sections)
{
    uint64_t number = cursor_number(sections, 4);
    enum part_kind kind = PART_INERT;
    if (number < COUNT(column_kinds[0]))
        kind = column_kinds[index->standard][number];
    if (kind == PART_INERT)
        return NULL;
    return part_sibling(part, kind);
}

void dwarf_note_contributions(struct part *part)
{
    struct index index;
    for (bool sound = read_index(part, &index); sound && cursor_more(&index.offsets);) {
        struct part *units = NULL;
        uint64_t unit = 0, abbreviations = 0;
        for (struct cursor sections = index.sections; cursor_more(&sections);) {
            struct part *column = take_column(part, &index, &sections);
            uint64_t offset = cursor_number(&index.offsets, 4), size = cursor_number(&index.sizes, 4);
            if (column && column->kind == PART_ABBREV)
                abbreviations = offset;
            if (!column || column->kind > PART_TYPES)
                continue;
            if (size)
                units = column, unit = offset;
        }
        if (units)
            table_put(&units->contributions, unit, abbreviations + 1);
    }
}

void dwarf_walk_package_index(struct part *part)
{
    struct index index;
    for (bool sound = read_index(part, &index); sound && cursor_more(&index.offsets);) {
        for (struct cursor sections = index.sections; cursor_more(&sections);) {
            struct part *column = take_column(part, &index, &sections);
            struct cursor peek = index.offsets;
            part_reference(part, &index.sizes, 4, column, cursor_number(&peek, 4));
            part_reference(part, &index.offsets, 4, column, 0);
        }
    }
}

bool dwarf_reindex_package(struct dwarf *dwarf, const struct table *renamed)
{
    struct part *part = dwarf->first[FAMILY_SPLIT][PART_CU_INDEX];
    struct index index;
    if (!part || !read_index(part, &index))
        return !part;
    uint64_t *ids = pool_alloc((size_t)index.rows + 1, sizeof *ids);
    uint8_t *id_slots = index.ids.data + index.ids.at, *row_slots = index.slot_rows.data + index.slot_rows.at;
    for (uint64_t slot = 0; slot < index.slots; slot++) {
        uint64_t id = cursor_number(&index.ids, 8), row = cursor_number(&index.slot_rows, 4);
        if (row > index.rows)
            return part_fail(part, index.slot_rows.at - 4, "damaged: no such row"), false;
        if (table_get(renamed, id))
            ids[row] = table_get(renamed, id);
        else
            ids[row] = id;
    }
    memset(id_slots, 0, (size_t)index.slots * 12);
    for (uint64_t row = 1, mask = index.slots - 1; row <= index.rows; row++) {
        uint64_t slot = ids[row] & mask;
        while (number_load(row_slots + slot * 4, 4, false))
            slot = (slot + ((ids[row] >> 32 & mask) | 1)) & mask;
        number_store(id_slots + slot * 8, 8, index.ids.big_endian, ids[row]);
        number_store(row_slots + slot * 4, 4, index.ids.big_endian, row);
    }
    return part->section->edited = true;
}
