#include "formats/compress.h"

#include "common/base/error.h"
#include "formats/archive/decoder.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

bool compress_expand(enum codec codec, struct span stream, uint64_t most, struct buffer *out)
{
    if (most > COMPRESS_LIMIT)
        return fail("it expands past the limit of 4 GiB");
    enum decoded result;
    do { /* A zstd stream may have several frames. */
        struct decoder *decoder = decoder_new(codec == CODEC_ZLIB ? DECODER_ZLIB : DECODER_ZSTD, 0);
        result = decoder_expand(decoder, &stream, most + 1, out);
        decoder_free(decoder);
    } while (codec == CODEC_ZSTD && result == DECODED_ALL && stream.size && out->size <= most);
    if (out->size > most)
        return fail("it expands past its stated size or the limit of 4 GiB");
    return result == DECODED_ALL || fail("damaged %s stream", codec == CODEC_ZLIB ? "zlib" : "zstd");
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
