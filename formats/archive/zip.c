#include "formats/archive/zip.h"

enum { END_SIZE = 22, LONGEST_COMMENT = 65535, LOCATOR_SIZE = 20, END64_SIZE = 56 };

static struct span take(struct cursor *cursor, uint64_t size)
{
    return cursor_rest(cursor_take(cursor, size));
}

/* `list_end` is where the first of the closing records starts. */
static bool place_list(struct span file, size_t list_end, uint64_t size, uint64_t offset, struct zip_end *end)
{
    if (size > list_end || offset > list_end - size)
        return false;
    end->list = (struct span){file.data + (list_end - size), (size_t)size};
    end->base = list_end - size - offset;
    return !size || span_starts(end->list, "PK\1\2");
}

static bool read_zip64_end(struct span file, size_t start, struct zip_end *end)
{
    struct cursor cursor = cursor_at(cursor_on(file, false), start + 16);
    if (!span_starts(span_from(file, start), "PK\6\6"))
        return false;
    end->is_zip64 = true;
    end->has_several_disks = cursor_number(&cursor, 8);
    cursor_skip(&cursor, 8);
    end->count = cursor_number(&cursor, 8);
    uint64_t size = cursor_number(&cursor, 8), offset = cursor_number(&cursor, 8);
    return place_list(file, start, size, offset, end);
}

static bool read_end(struct span file, size_t start, struct zip_end *end)
{
    struct cursor cursor = cursor_at(cursor_on(file, false), start + 4);
    *end = (struct zip_end){.record = span_from(file, start)};
    end->has_several_disks = cursor_number(&cursor, 4);
    cursor_skip(&cursor, 2);
    end->count = cursor_number(&cursor, 2);
    uint64_t size = cursor_number(&cursor, 4), offset = cursor_number(&cursor, 4);
    end->comment = take(&cursor, cursor_number(&cursor, 2));
    if (cursor.overrun)
        return false;
    while (cursor_more(&cursor)) /* bsdtar pads its output to whole blocks. */
        if (cursor_number(&cursor, 1))
            return false;
    if (start >= LOCATOR_SIZE + END64_SIZE && span_starts(span_from(file, start - LOCATOR_SIZE), "PK\6\7"))
        return read_zip64_end(file, start - LOCATOR_SIZE - END64_SIZE, end);
    return place_list(file, start, size, offset, end);
}

bool zip_find_end(struct span file, struct zip_end *end)
{
    for (size_t back = END_SIZE; back <= file.size && back <= END_SIZE + LONGEST_COMMENT; back++) {
        struct span here = {file.data + file.size - back, back};
        if (*here.data != 'P')
            continue;
        if (span_starts(here, "PK\5\6") && read_end(file, file.size - back, end))
            return true;
    }
    return false;
}

bool zip_take_extra(struct span *rest, unsigned *kind, struct span *value)
{
    struct cursor cursor = cursor_on(*rest, false);
    *kind = (unsigned)cursor_number(&cursor, 2);
    *value = take(&cursor, cursor_number(&cursor, 2));
    if (cursor.overrun)
        return false;
    *rest = cursor_rest(cursor);
    return true;
}

/* A field that is all ones has its true value in zip64's extra field. */
static void widen(struct zip_record *record)
{
    uint64_t *const fields[] = {&record->size, &record->stored_size, &record->offset};
    struct span rest = record->extra, value;
    for (unsigned kind; zip_take_extra(&rest, &kind, &value);) {
        struct cursor cursor = cursor_on(value, false);
        for (size_t i = 0; kind == ZIP64_EXTRA && i < COUNT(fields); i++)
            if (*fields[i] == UINT32_MAX)
                *fields[i] = cursor_number(&cursor, 8);
    }
}

bool zip_take_record(struct span *rest, struct zip_record *record)
{
    struct cursor cursor = cursor_at(cursor_on(*rest, false), 4);
    uint16_t *const shorts[] = {&record->made_by, &record->needs, &record->flags,
                                &record->method,  &record->time,  &record->date};
    if (!span_starts(*rest, "PK\1\2"))
        return false;
    for (size_t i = 0; i < COUNT(shorts); i++)
        *shorts[i] = (uint16_t)cursor_number(&cursor, 2);
    record->checksum = (uint32_t)cursor_number(&cursor, 4);
    record->stored_size = cursor_number(&cursor, 4);
    record->size = cursor_number(&cursor, 4);
    struct cursor sizes = cursor_take(&cursor, 8);
    record->inner_attributes = (uint16_t)cursor_number(&cursor, 2);
    record->attributes = (uint32_t)cursor_number(&cursor, 4);
    record->offset = cursor_number(&cursor, 4);
    record->name = take(&cursor, cursor_number(&sizes, 2));
    record->extra = take(&cursor, cursor_number(&sizes, 2));
    record->comment = take(&cursor, cursor_number(&sizes, 2));
    if (cursor.overrun)
        return false;
    record->bytes = (struct span){rest->data, cursor.at};
    *rest = cursor_rest(cursor);
    widen(record);
    return true;
}
