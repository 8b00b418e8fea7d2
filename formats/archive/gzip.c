#include "formats/archive/gzip.h"

#include "common/base/error.h"
#include "formats/archive/decoder.h"
#include "formats/compress.h"
#include "formats/cursor.h"

#define ZLIB_CONST
#include <limits.h>
#include <zlib.h>

enum { FIXED_HEADER = 10, FLAGS_AT = 3, HAS_CHECKSUM = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16 };
enum { HEAD = 1 << 16, MEMORY_LEVEL = 8 };

struct span gzip_header(struct span file)
{
    struct cursor cursor = cursor_at(cursor_on(file, false), FLAGS_AT);
    uint64_t flags = cursor_number(&cursor, 1);
    cursor = cursor_at(cursor, FIXED_HEADER);
    if (flags & HAS_EXTRA)
        cursor_skip(&cursor, cursor_number(&cursor, 2));
    if (flags & HAS_NAME)
        cursor_string(&cursor);
    if (flags & HAS_COMMENT)
        cursor_string(&cursor);
    cursor_skip(&cursor, flags & HAS_CHECKSUM ? 2 : 0);
    return (struct span){file.data, cursor.at};
}

bool gzip_open(struct gzip *gzip, struct span file, size_t most, bool (*is_wanted)(struct span head))
{
    if (!span_starts(file, "\x1f\x8b\x08") || file.size > UINT_MAX || file.size < FIXED_HEADER)
        return false;
    if (file.data[FLAGS_AT] & HAS_EXTRA)
        return false;
    *gzip = (struct gzip){.header = gzip_header(file)};
    struct buffer *out = &gzip->contents;
    struct decoder *decoder = decoder_new(DECODER_GZIP, 0);
    enum decoded result = decoder_expand(decoder, &file, HEAD, out);
    bool goes_on = is_wanted(buffer_span(out));
    if (goes_on && result == DECODED_MORE)
        result = decoder_expand(decoder, &file, (uint64_t)most + 1, out);
    decoder_free(decoder);
    return goes_on && result == DECODED_ALL && !file.size;
}

bool gzip_write(const struct gzip *gzip, struct span contents, struct buffer *out)
{
    z_stream state = {.next_in = (const Bytef *)contents.data, .avail_in = (uInt)contents.size};
    if (deflateInit2(&state, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        return fail("cannot compress");
    buffer_add(out, gzip->header.data, gzip->header.size);
    state.avail_out = (uInt)deflateBound(&state, contents.size);
    state.next_out = (Bytef *)buffer_extend(out, state.avail_out);
    int result = deflate(&state, Z_FINISH);
    deflateEnd(&state);
    if (result != Z_STREAM_END)
        return fail("cannot compress");
    buffer_truncate(out, out->size - state.avail_out);
    number_store((uint8_t *)buffer_extend(out, 4), 4, false, compress_crc32(&contents, 1));
    number_store((uint8_t *)buffer_extend(out, 4), 4, false, contents.size);
    return true;
}
