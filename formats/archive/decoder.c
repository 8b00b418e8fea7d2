#include "formats/archive/decoder.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

enum { LARGEST_STEP = 1 << 30, WITH_GZIP_FRAME = 16, USUAL_WINDOW_LOG = 27 };

struct decoder {
    enum decoder_kind kind;
    bool is_ready;
    z_stream gzip;
    lzma_stream xz;
    bz_stream bzip2;
    ZSTD_DStream *zstd;
    LZ4F_dctx *lz4;
};

/* Each size is what there is, and becomes what is left. */
struct step {
    const char *in;
    char *out;
    size_t in_size, out_size;
};

static enum decoded step_gzip(struct decoder *decoder, struct step *step)
{
    z_stream *state = &decoder->gzip;
    state->next_in = (const Bytef *)step->in;
    state->avail_in = (uInt)step->in_size;
    state->next_out = (Bytef *)step->out;
    state->avail_out = (uInt)step->out_size;
    int result = inflate(state, Z_NO_FLUSH);
    step->in_size = state->avail_in;
    step->out_size = state->avail_out;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return DECODED_MORE;
    if (result == Z_STREAM_END)
        return DECODED_ALL;
    if (state->msg && text_ends(state->msg, " check"))
        return DECODED_BAD_CHECKSUM;
    return DECODED_DAMAGE;
}

static enum decoded step_xz(struct decoder *decoder, struct step *step)
{
    lzma_stream *state = &decoder->xz;
    state->next_in = (const uint8_t *)step->in;
    state->avail_in = step->in_size;
    state->next_out = (uint8_t *)step->out;
    state->avail_out = step->out_size;
    lzma_ret result = lzma_code(state, LZMA_RUN);
    step->in_size = state->avail_in;
    step->out_size = state->avail_out;
    if (result == LZMA_OK)
        return DECODED_MORE;
    if (result == LZMA_STREAM_END)
        return DECODED_ALL;
    return DECODED_DAMAGE;
}

static enum decoded step_bzip2(struct decoder *decoder, struct step *step)
{
    bz_stream *state = &decoder->bzip2;
    state->next_in = (char *)step->in;
    state->avail_in = (unsigned)step->in_size;
    state->next_out = step->out;
    state->avail_out = (unsigned)step->out_size;
    int result = BZ2_bzDecompress(state);
    step->in_size = state->avail_in;
    step->out_size = state->avail_out;
    if (result == BZ_OK)
        return DECODED_MORE;
    if (result == BZ_STREAM_END)
        return DECODED_ALL;
    return DECODED_DAMAGE;
}

static enum decoded step_zstd(struct decoder *decoder, struct step *step)
{
    ZSTD_inBuffer input = {step->in, step->in_size, 0};
    ZSTD_outBuffer output = {step->out, step->out_size, 0};
    size_t result = ZSTD_decompressStream(decoder->zstd, &output, &input);
    step->in_size -= input.pos;
    step->out_size -= output.pos;
    if (ZSTD_isError(result)) {
        if (strstr(ZSTD_getErrorName(result), "checksum"))
            return DECODED_BAD_CHECKSUM;
        return DECODED_DAMAGE;
    }
    if (result)
        return DECODED_MORE;
    return DECODED_ALL;
}

static enum decoded step_lz4(struct decoder *decoder, struct step *step)
{
    size_t read = step->in_size, written = step->out_size;
    size_t result = LZ4F_decompress(decoder->lz4, step->out, &written, step->in, &read, NULL);
    if (LZ4F_isError(result))
        return DECODED_DAMAGE;
    step->in_size -= read;
    step->out_size -= written;
    if (result)
        return DECODED_MORE;
    return DECODED_ALL;
}

static bool start_zstd(struct decoder *decoder, uint64_t memory)
{
    int log = USUAL_WINDOW_LOG;
    while (log < ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound && memory >> log > 1)
        log++;
    decoder->zstd = ZSTD_createDStream();
    return decoder->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, log));
}

static bool start(struct decoder *decoder, uint64_t memory)
{
    memory += (uint64_t)1 << USUAL_WINDOW_LOG;
    switch (decoder->kind) {
    case DECODER_GZIP:
        return inflateInit2(&decoder->gzip, MAX_WBITS + WITH_GZIP_FRAME) == Z_OK;
    case DECODER_ZLIB:
        return inflateInit(&decoder->gzip) == Z_OK;
    case DECODER_DEFLATE:
        return inflateInit2(&decoder->gzip, -MAX_WBITS) == Z_OK;
    case DECODER_XZ:
        return lzma_stream_decoder(&decoder->xz, memory, 0) == LZMA_OK;
    case DECODER_LZMA:
        return lzma_alone_decoder(&decoder->xz, memory) == LZMA_OK;
    case DECODER_BZIP2:
        return BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
    case DECODER_LZ4:
        return !LZ4F_isError(LZ4F_createDecompressionContext(&decoder->lz4, LZ4F_VERSION));
    default:
        return start_zstd(decoder, memory);
    }
}

struct decoder *decoder_new(enum decoder_kind kind, uint64_t memory)
{
    struct decoder *decoder = pool_alloc(1, sizeof *decoder);
    decoder->kind = kind;
    decoder->is_ready = start(decoder, memory);
    return decoder;
}

/* Each library leaves a state alone that was never started. */
void decoder_free(struct decoder *decoder)
{
    inflateEnd(&decoder->gzip);
    lzma_end(&decoder->xz);
    BZ2_bzDecompressEnd(&decoder->bzip2);
    ZSTD_freeDStream(decoder->zstd);
    LZ4F_freeDecompressionContext(decoder->lz4);
    pool_free(decoder);
}

enum decoded decoder_step(struct decoder *decoder, struct span *input, char *out, size_t *size)
{
    static enum decoded (*const steps[])(struct decoder *, struct step *) = {
        [DECODER_GZIP] = step_gzip, [DECODER_ZLIB] = step_gzip,   [DECODER_XZ] = step_xz,
        [DECODER_LZMA] = step_xz,   [DECODER_ZSTD] = step_zstd,   [DECODER_BZIP2] = step_bzip2,
        [DECODER_LZ4] = step_lz4,   [DECODER_DEFLATE] = step_gzip};
    size_t offered = smaller(input->size, LARGEST_STEP);
    struct step step = {input->data, NULL, offered, *size};
    step.out = out;
    enum decoded result = DECODED_DAMAGE;
    if (decoder->is_ready)
        result = steps[decoder->kind](decoder, &step);
    *input = span_from(*input, offered - step.in_size);
    *size -= step.out_size;
    return result;
}

enum decoded decoder_expand(struct decoder *decoder, struct span *input, uint64_t most, struct buffer *out)
{
    enum { STEP = 1 << 16 };
    enum decoded result = DECODED_MORE;
    while (result == DECODED_MORE && out->size < most) {
        size_t room = most - out->size < STEP ? (size_t)(most - out->size) : STEP, size = room,
               unread = input->size;
        result = decoder_step(decoder, input, buffer_extend(out, room), &size);
        buffer_truncate(out, out->size - room + size);
        if (result == DECODED_MORE && !size && input->size == unread)
            return DECODED_DAMAGE;
    }
    return result;
}
