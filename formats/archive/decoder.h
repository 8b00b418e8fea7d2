/* A decoder expands a compressed stream a piece at a time, and checks its checksum. */
#ifndef RBCC_DECODER_H
#define RBCC_DECODER_H

#include "common/base/text.h"

enum decoder_kind {
    DECODER_NONE,
    DECODER_GZIP,
    DECODER_ZLIB,
    DECODER_DEFLATE,
    DECODER_XZ,
    DECODER_LZMA,
    DECODER_ZSTD,
    DECODER_BZIP2,
    DECODER_LZ4
};
enum decoded { DECODED_MORE, DECODED_ALL, DECODED_DAMAGE, DECODED_BAD_CHECKSUM };

struct decoder;

/* It refuses a stream that needs much more than `memory` bytes. */
struct decoder *decoder_new(enum decoder_kind kind, uint64_t memory);
void decoder_free(struct decoder *decoder);
/* Takes bytes off `input`. `size` is the room at `out`, and becomes what was written. */
enum decoded decoder_step(struct decoder *decoder, struct span *input, char *out, size_t *size);
/* Appends to `out` until that has `most` bytes, or the stream ends. A stream that is cut short is damage. */
enum decoded decoder_expand(struct decoder *decoder, struct span *input, uint64_t most, struct buffer *out);

#endif
