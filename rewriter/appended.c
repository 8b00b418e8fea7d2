#include "rewriter/appended.h"

#include "common/base/error.h"
#include "formats/archive/zip.h"

static void shift(const char *field, uint64_t distance)
{
    number_store((uint8_t *)field, 4, false, number_load((const uint8_t *)field, 4, false) + distance);
}

bool appended_must_stay(const struct image *image)
{
    struct zip_end end;
    if (!image->appended.size || image->elf.type == ET_REL)
        return false;
    return !span_starts(image->appended, "PK\3\4") || !zip_find_end(image->elf.file, &end);
}

bool appended_follow(const struct image *image)
{
    struct span file = image->elf.file;
    struct zip_end end;
    uint64_t size = 0;
    vec_each(piece, &image->contents)
        size += piece->size;
    if (size == file.size || !image->appended.size || !zip_find_end(file, &end))
        return true;
    /* Its offsets may count from its own start, as after a plain cat. Then nothing changes. */
    if (end.list.data < image->appended.data || end.base)
        return true;
    if (end.is_zip64 || size > UINT32_MAX)
        return fail("offset 0x%zx: a zip64 file is appended; rewrite the program before that is added",
                    (size_t)(end.list.data - file.data));
    struct span rest = end.list;
    for (struct zip_record record; zip_take_record(&rest, &record);)
        shift(record.bytes.data + ZIP_RECORD_OFFSET_AT, size - file.size);
    shift(end.record.data + ZIP_END_OFFSET_AT, size - file.size);
    return true;
}
