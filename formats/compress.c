#include "formats/compress.h"

#include "common/base/error.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP = 1 << 18 };

static bool expand_zlib(struct span stream, uint64_t most, struct buffer *out)
{
    z_stream state = {0};
    int result = inflateInit(&state);
    while (result == Z_OK && out->size <= most) {
        size_t step = STEP;
        if (most - out->size < STEP)
            step = (size_t)(most - out->size) + 1;
        state.next_in = (const Bytef *)stream.data;
        if (stream.size < STEP)
            state.avail_in = (uInt)stream.size;
        else
            state.avail_in = STEP;
        state.next_out = (Bytef *)buffer_extend(out, step);
        state.avail_out = (uInt)step;
        result = inflate(&state, Z_NO_FLUSH);
        stream = span_from(stream, (size_t)((const char *)state.next_in - stream.data));
        buffer_truncate(out, out->size - state.avail_out);
    }
    inflateEnd(&state);
    if (result != Z_STREAM_END && result != Z_OK)
        return fail("damaged zlib stream");
    return true;
}

static bool expand_zstd(struct span stream, uint64_t most, struct buffer *out)
{
    ZSTD_DStream *state = ZSTD_createDStream();
    ZSTD_inBuffer input = {stream.data, stream.size, 0};
    size_t result;
    for (bool more = true; more;) {
        size_t step = STEP;
        if (most - out->size < STEP)
            step = (size_t)(most - out->size) + 1;
        ZSTD_outBuffer output = {buffer_extend(out, step), step, 0};
        result = ZSTD_decompressStream(state, &output, &input);
        buffer_truncate(out, out->size - step + output.pos);
        more = !ZSTD_isError(result) && out->size <= most &&
               (input.pos < input.size || (result && output.pos == step));
    }
    ZSTD_freeDStream(state);
    if (result && out->size <= most)
        return fail("damaged zstd stream");
    return true;
}

bool compress_expand(enum codec codec, struct span stream, uint64_t most, struct buffer *out)
{
    if (most > COMPRESS_LIMIT)
        return fail("it expands past the limit of 4 GiB");
    if (!(codec == CODEC_ZLIB ? expand_zlib : expand_zstd)(stream, most, out))
        return false;
    if (out->size > most)
        return fail("it expands past its stated size or the limit of 4 GiB");
    return true;
}

bool compress_shrink(enum codec codec, struct span data, struct buffer *out)
{
    size_t start = out->size,
           room = codec == CODEC_ZLIB ? compressBound(data.size) : ZSTD_compressBound(data.size);
    char *place = buffer_extend(out, room);
    uLongf size = room;
    bool done;
    if (codec == CODEC_ZLIB)
        done = compress((Bytef *)place, &size, (const Bytef *)data.data, data.size) == Z_OK;
    else
        done = !ZSTD_isError(size = ZSTD_compress(place, room, data.data, data.size, ZSTD_CLEVEL_DEFAULT));
    buffer_truncate(out, start + (done ? size : 0));
    if (!done)
        return fail("cannot compress");
    return true;
}

static const char zstd_magic[] = "\x28\xb5\x2f\xfd";

bool compress_is_stream(struct span bytes)
{
    if (span_starts(bytes, zstd_magic))
        return true;
    if (bytes.size <= 2 || bytes.data[0] != 0x78)
        return false;
    return (0x7800 + (uint8_t)bytes.data[1]) % 31 == 0;
}

bool compress_expand_lto(struct span stream, struct buffer *out)
{
    if (!compress_is_stream(stream))
        return false;
    return compress_expand(span_starts(stream, zstd_magic) ? CODEC_ZSTD : CODEC_ZLIB, stream, COMPRESS_LIMIT,
                           out);
}

uint32_t compress_crc32(const struct span *parts, size_t count)
{
    uLong crc = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].size)
            crc = crc32_z(crc, (const Bytef *)parts[i].data, parts[i].size);
    }
    return (uint32_t)crc;
}
