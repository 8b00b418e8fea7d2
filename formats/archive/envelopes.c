/* Formats that are only a header before something else. */
#include "common/base/error.h"
#include "formats/archive/openers.h"
#include "formats/archive/opening.h"
#include "formats/compress.h"
#include "formats/cursor.h"

/* In steps that overlap, so that no string is cut and a huge header takes no more memory than a small one. */
static void pass_header(struct walker *walker, struct stream *stream, uint64_t size)
{
    enum { STEP = 16 << 20, OVERLAP = 4096 };
    while (size) {
        size_t wanted = STEP;
        if (size < STEP)
            wanted = (size_t)size;
        struct span bytes = stream_fill(stream, wanted);
        bool is_last = wanted == size || bytes.size < wanted;
        if (bytes.size > wanted)
            bytes.size = wanted;
        walker->visitor->unlisted(walker, stream->position, bytes);
        stream_consume(stream, is_last ? bytes.size : bytes.size - OVERLAP);
        if (is_last)
            return;
        size -= bytes.size - OVERLAP;
    }
}

void envelope_open_skippable(struct walker *walker, struct stream *stream, const struct format *format)
{
    struct cursor header = cursor_at(cursor_on(stream_fill(stream, 8), false), 4);
    (void)format;
    pass_header(walker, stream, 8 + cursor_number(&header, 4));
}

/* A lead, then two headers that give their own sizes, then a compressed cpio archive. */
void envelope_open_rpm(struct walker *walker, struct stream *stream, const struct format *format)
{
    enum { LEAD = 96, INTRO = 16, INDEX_ENTRY = 16 };
    (void)format;
    pass_header(walker, stream, LEAD);
    for (int header = 0; header < 2; header++) {
        struct cursor intro = cursor_on(stream_fill(stream, INTRO), true);
        uint64_t magic = cursor_number(&intro, 8), size = cursor_number(&intro, 4) * INDEX_ENTRY;
        size += INTRO + cursor_number(&intro, 4);
        if (magic >> 32 != 0x8eade801 || intro.overrun)
            break;
        pass_header(walker, stream, header ? size : (size + 7) / 8 * 8);
    }
    const struct format *payload = magic_format(stream_fill(stream, MAGIC_HEAD));
    if (!payload || (!payload->enable && !payload->decoder))
        stream->failure = "damaged rpm, or one whose payload is of an unknown kind";
}

enum { UIMAGE_HEADER = 64, UIMAGE_SIZE_AT = 12, UIMAGE_CHECKSUM_AT = 24, UIMAGE_TYPE_AT = 30 };
enum { UIMAGE_SEVERAL = 4, UIMAGE_SCRIPT = 6, UIMAGE_LZMA = 3 };

/* lzma has no magic number, so only the header's word on it can be trusted. */
static void open_payload(struct walker *walker, const struct format *format, struct span payload,
                         unsigned compression)
{
    struct stream contents = {.memory = payload};
    const struct format *inner = magic_format(stream_fill(&contents, MAGIC_HEAD));
    if (compression == UIMAGE_LZMA && !walker_can_open(inner)) {
        compressed_open(walker, &contents, magic_named("lzma"));
        return;
    }
    /* A kernel that unpacks itself is often said to be compressed, so that alone is no damage. */
    walker->visitor->member(walker, format, &(struct member_header){0}, &contents);
}

void envelope_open_uimage(struct walker *walker, struct stream *stream, const struct format *format)
{
    struct span all = walker_hold(walker, stream);
    struct cursor image = cursor_on(all, true), kinds = cursor_at(image, UIMAGE_TYPE_AT);
    struct cursor size = cursor_at(image, UIMAGE_SIZE_AT), checksum = cursor_at(image, UIMAGE_CHECKSUM_AT);
    uint64_t type = cursor_number(&kinds, 1), compression = cursor_number(&kinds, 1);
    if (!all.size)
        return;
    walker->visitor->metadata(walker, cursor_rest(cursor_take(&image, UIMAGE_HEADER)));
    struct cursor data = cursor_take(&image, cursor_number(&size, 4));
    struct span payload;
    if (data.overrun)
        payload = span_from(all, UIMAGE_HEADER);
    else
        payload = cursor_rest(data);
    if (data.overrun || compress_crc32(&payload, 1) != cursor_number(&checksum, 4)) {
        error_set("damaged %s data: a bad checksum", format->name);
        walker->visitor->damage(walker);
    }
    /* These start with a list of their parts' sizes, which a 0 ends. The compression is that of the first. */
    if (type == UIMAGE_SEVERAL || type == UIMAGE_SCRIPT) {
        while (cursor_number(&data, 4))
            continue;
        payload = span_from(payload, payload.size - cursor_rest(data).size);
    }
    open_payload(walker, format, payload, (unsigned)compression);
    stream_advance(stream, stream->position + image.at);
}
