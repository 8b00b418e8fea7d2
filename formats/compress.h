/* zlib and zstd streams in memory. */
#ifndef RBCC_COMPRESS_H
#define RBCC_COMPRESS_H

#include "common/base/text.h"

/* No single stream is expanded past this. */
#define COMPRESS_LIMIT ((uint64_t)4 << 30)

enum codec { CODEC_ZLIB, CODEC_ZSTD };

/* Fails once the output would pass `most` bytes. Memory follows what comes out, not what a header claims. */
bool compress_expand(enum codec codec, struct span stream, uint64_t most, struct buffer *out);
bool compress_shrink(enum codec codec, struct span data, struct buffer *out);
/* True if the bytes start like a stream of either kind. */
bool compress_is_stream(struct span bytes);
/* Expands one of gcc's .gnu.lto_ sections. False if it is not a compressed stream. */
bool compress_expand_lto(struct span stream, struct buffer *out);
uint32_t compress_crc32(const struct span *parts, size_t count);

#endif
