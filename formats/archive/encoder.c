#include "formats/archive/encoder.h"

#include "common/base/error.h"
#include "formats/archive/gzip.h"
#include "formats/cursor.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

/* The input is taken in pieces of this size, which is therefore a part of gzip's result. */
enum { PIECE = 8 << 20, STEP = 1 << 17 };
enum { GZIP_FLAGS_AT = 3, GZIP_EFFORT_AT = 8, GZIP_HEADER = 10, GZIP_HAS_EXTRA = 4, GZIP_UNIX = 3 };

/* Takes the next piece off `rest`, and gives back the pages of the one before. */
static struct span take_piece(struct span whole, struct span *rest)
{
    struct span piece = {rest->data, smaller(rest->size, PIECE)};
    spool_release_pages(whole);
    *rest = span_from(*rest, piece.size);
    return piece;
}

/* A header with an extra field is some tool's own dialect, whose readers may compare it byte for byte. */
void encoder_write_gzip_header(struct span model, struct spool *out)
{
    enum { TIME_AT = 4, TIME_SIZE = 4, HAS_CHECKSUM = 2 };
    const char plain[GZIP_HEADER] = {'\x1f',   '\x8b', Z_DEFLATED, 0, 0, 0, 0, 0, model.data[GZIP_EFFORT_AT],
                                     GZIP_UNIX};
    if (!(model.data[GZIP_FLAGS_AT] & GZIP_HAS_EXTRA)) {
        spool_add(out, plain, sizeof plain);
        return;
    }
    struct span old = gzip_header(model);
    char *header = memcpy(pool_alloc(old.size, 1), old.data, old.size);
    if (!(header[GZIP_FLAGS_AT] & HAS_CHECKSUM))
        memset(header + TIME_AT, 0, TIME_SIZE);
    spool_add(out, header, old.size);
    pool_free(header);
}

/* An index is kept in a subfield, which has two letters and a length. Helm's extra field is only a text. */
static bool may_hold_index(struct span model)
{
    struct cursor header = cursor_at(cursor_on(model, false), GZIP_HEADER);
    if (!(model.data[GZIP_FLAGS_AT] & GZIP_HAS_EXTRA))
        return false;
    struct cursor extra = cursor_take(&header, cursor_number(&header, 2));
    cursor_skip(&extra, 2);
    cursor_skip(&extra, cursor_number(&extra, 2));
    return !extra.overrun;
}

/* libdeflate ends every piece as if it were the whole stream. This finds the piece's last block, clears the
 * bit that makes it the last, and adds an empty stored block, so that the next piece starts on a byte. It
 * needs five bytes of room, and returns the new size, or 0. */
static size_t reopen(uint8_t *packed, size_t size)
{
    enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64, AT_BLOCK_END = 128, BLOCK_HEADER_BITS = 3 };
    uint8_t *scratch = pool_alloc(STEP, 1);
    z_stream state = {.next_in = packed, .avail_in = (uInt)size};
    size_t last_block = 0, position = 0; /* Both positions count bits. */
    int result = inflateInit2(&state, -MAX_WBITS);
    while (result == Z_OK) {
        state.next_out = scratch;
        state.avail_out = STEP;
        result = inflate(&state, Z_BLOCK);
        if (!(state.data_type & AT_BLOCK_END))
            continue;
        position = 8 * state.total_in - (size_t)(state.data_type & UNUSED_BITS);
        if (state.data_type & IN_LAST_BLOCK)
            break;
        last_block = position;
    }
    inflateEnd(&state);
    pool_free(scratch);
    if (result != Z_OK)
        return 0;
    packed[last_block / 8] &= (uint8_t) ~(1U << last_block % 8);
    packed[position / 8] &= (uint8_t)((1U << position % 8) - 1);
    size = (position + BLOCK_HEADER_BITS + 7) / 8;
    if (size > position / 8 + 1)
        packed[size - 1] = 0;
    number_store(packed + size, 4, false, 0xffff0000);
    return size + 4;
}

static int gzip_level(struct span model)
{
    enum { SAYS_BEST = 2, SAYS_FASTEST = 4, USUAL = 6 };
    if (model.data[GZIP_EFFORT_AT] == SAYS_BEST)
        return Z_BEST_COMPRESSION;
    if (model.data[GZIP_EFFORT_AT] == SAYS_FASTEST)
        return Z_BEST_SPEED;
    return USUAL;
}

static bool write_gzip(struct span model, struct span plain, struct spool *out)
{
    enum { ROOM_TO_REOPEN = 8 };
    if (may_hold_index(model))
        return fail("its gzip header has an extra field, which may be an index of the old bytes; pin the "
                    "archive before it is compressed");
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(gzip_level(model));
    if (!compressor)
        return fail("cannot compress");
    size_t room = libdeflate_deflate_compress_bound(compressor, smaller(plain.size, PIECE)), size = 1;
    uint8_t *packed = pool_alloc(room + ROOM_TO_REOPEN, 1), trailer[8];
    uint32_t checksum = 0;
    encoder_write_gzip_header(model, out);
    for (struct span rest = plain; rest.size && size;) {
        struct span piece = take_piece(plain, &rest);
        checksum = libdeflate_crc32(checksum, piece.data, piece.size);
        size = libdeflate_deflate_compress(compressor, piece.data, piece.size, packed, room);
        if (rest.size)
            size = reopen(packed, size);
        spool_add(out, packed, size);
    }
    libdeflate_free_compressor(compressor);
    pool_free(packed);
    number_store(trailer, 4, false, checksum);
    number_store(trailer + 4, 4, false, (uint32_t)plain.size);
    spool_add(out, trailer, sizeof trailer);
    if (!size)
        return fail("cannot compress");
    return true;
}

/* A small decoder, such as a kernel's, may take no larger dictionary than the old stream's. */
static uint32_t xz_dictionary(struct span model, lzma_check check, uint32_t largest)
{
    lzma_filter filters[LZMA_FILTERS_MAX + 1];
    const uint8_t *header = (const uint8_t *)model.data + LZMA_STREAM_HEADER_SIZE;
    lzma_block block = {
        .header_size = lzma_block_header_size_decode(*header), .check = check, .filters = filters};
    if (LZMA_STREAM_HEADER_SIZE + block.header_size > model.size)
        return largest;
    if (lzma_block_header_decode(&block, NULL, header) != LZMA_OK)
        return largest;
    for (const lzma_filter *filter = filters; filter->id != LZMA_VLI_UNKNOWN; filter++) {
        if (filter->id == LZMA_FILTER_LZMA2)
            largest = (uint32_t)smaller(largest, ((const lzma_options_lzma *)filter->options)->dict_size);
        free(filter->options);
    }
    return largest;
}

static bool write_xz(struct span model, struct span plain, struct spool *out)
{
    enum { CHECK_AT = 7 };
    lzma_check check = (lzma_check)(model.data[CHECK_AT] & LZMA_CHECK_ID_MAX);
    lzma_stream state = LZMA_STREAM_INIT;
    lzma_options_lzma options;
    uint8_t *packed = pool_alloc(STEP, 1);
    lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
    options.dict_size = xz_dictionary(model, check, options.dict_size);
    lzma_ret result = lzma_stream_encoder(
        &state, (lzma_filter[]){{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}}, check);
    for (struct span rest = plain; result == LZMA_OK;) {
        if (!state.avail_in) {
            struct span piece = take_piece(plain, &rest);
            state.next_in = (const uint8_t *)piece.data;
            state.avail_in = piece.size;
        }
        state.next_out = packed;
        state.avail_out = STEP;
        result = lzma_code(&state, rest.size ? LZMA_RUN : LZMA_FINISH);
        spool_add(out, packed, STEP - state.avail_out);
    }
    lzma_end(&state);
    if (result != LZMA_STREAM_END)
        return fail("cannot compress");
    return true;
}

static bool write_bzip2(struct span model, struct span plain, struct spool *out)
{
    enum { LEVEL_AT = 3 };
    bz_stream state = {0};
    char *packed = pool_alloc(STEP, 1);
    int result = BZ2_bzCompressInit(&state, model.data[LEVEL_AT] - '0', 0, 0);
    for (struct span rest = plain; result >= 0 && result != BZ_STREAM_END;) {
        if (!state.avail_in) {
            struct span piece = take_piece(plain, &rest);
            state.next_in = (char *)piece.data;
            state.avail_in = (unsigned)piece.size;
        }
        state.next_out = packed;
        state.avail_out = STEP;
        result = BZ2_bzCompress(&state, rest.size ? BZ_RUN : BZ_FINISH);
        spool_add(out, packed, STEP - state.avail_out);
    }
    BZ2_bzCompressEnd(&state);
    if (result != BZ_STREAM_END)
        return fail("cannot compress");
    return true;
}

/* A zstd stream does not say its level. */
static bool write_zstd(struct span model, struct span plain, struct spool *out)
{
    enum { LEVEL = 12 };
    ZSTD_CCtx *state = ZSTD_createCCtx();
    ZSTD_inBuffer input = {0};
    char *packed = pool_alloc(STEP, 1);
    size_t pending = 1;
    (void)model;
    if (!state)
        return fail("cannot compress");
    ZSTD_CCtx_setParameter(state, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(state, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(state, plain.size);
    for (struct span rest = plain; (rest.size || pending) && !ZSTD_isError(pending);) {
        ZSTD_outBuffer output = {packed, STEP, 0};
        if (input.pos == input.size) {
            struct span piece = take_piece(plain, &rest);
            input = (ZSTD_inBuffer){piece.data, piece.size, 0};
        }
        pending = ZSTD_compressStream2(state, &output, &input, rest.size ? ZSTD_e_continue : ZSTD_e_end);
        spool_add(out, packed, output.pos);
    }
    ZSTD_freeCCtx(state);
    if (pending)
        return fail("cannot compress");
    return true;
}

bool encoder_write(enum decoder_kind kind, struct span model, struct span plain, struct spool *out)
{
    static bool (*const writers[])(struct span, struct span,
                                   struct spool *) = {[DECODER_GZIP] = write_gzip,
                                                      [DECODER_XZ] = write_xz,
                                                      [DECODER_ZSTD] = write_zstd,
                                                      [DECODER_BZIP2] = write_bzip2};
    return writers[kind](model, plain, out);
}
