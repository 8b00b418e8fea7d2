#include "rewriter/archives/layers.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "formats/ar.h"
#include "formats/archive/cpio.h"
#include "formats/archive/encoder.h"
#include "formats/archive/gzip.h"
#include "formats/archive/magic.h"
#include "formats/archive/tar.h"
#include "rewriter/archives/inventory.h"
#include "rewriter/archives/repackers.h"
#include "rewriter/archives/roster.h"

enum { STEP = 1 << 18, DECODER_MEMORY = 1 << 30 };

static bool is_ar(struct span bytes)
{
    return ar_is(bytes) || ar_is_thin(bytes);
}

static const struct handler {
    bool (*is)(struct span bytes);
    repacker *repack;
    inventory_taker *take_inventory;
    bool is_sequential; /* It may be compressed as a whole, and another archive may follow it. */
    size_t end, record; /* Its packers write that many zeros, and then fill a record of that size. */
} handlers[] = {
    {tar_is, repack_tar, inventory_of_tar, true, 2 * (size_t)TAR_BLOCK, TAR_RECORD},
    {cpio_is, repack_cpio, inventory_of_cpio, true, 0, TAR_BLOCK},
    {is_ar, repack_ar, inventory_of_ar, false, 0, 1},
    {repack_is_zip, repack_zip, inventory_of_zip, false, 0, 1},
};

static const struct {
    const char *formats, *advice;
} foreign[] = {
    {"rpm", "build it with SOURCE_DATE_EPOCH, and the macros use_source_date_epoch_as_buildtime, "
            "clamp_mtime_to_source_date_epoch and _buildhost"},
    {"SquashFS", "make it with mksquashfs -all-root -all-time and -mkfs-time"},
    {"cpio", "its headers are binary; pack it as newc or odc"},
    {"ISO 7-Zip RAR cramfs JFFS2 UBI UBIFS EROFS cabinet xar", "use the options of the tool that makes it"},
    {"lz4 lzip lzma compress lzop",
     "rewrite the archive before it is compressed, or use gzip, bzip2, xz or zstd"},
};

static const struct handler *handler_for(struct span bytes)
{
    for (size_t i = 0; i < COUNT(handlers); i++)
        if (handlers[i].is(bytes))
            return &handlers[i];
    return NULL;
}

static bool is_sequential(struct span bytes)
{
    const struct handler *handler = handler_for(bytes);
    return handler && handler->is_sequential;
}

static const struct format *format_of(struct span bytes)
{
    return magic_format((struct span){bytes.data, smaller(bytes.size, MAGIC_HEAD)});
}

/* pzstd puts the size of each frame before it, which only speeds its own reading up. */
static struct span without_frame_size(struct span bytes)
{
    static const char lead[] = "\x50\x2a\x4d\x18\x04\0\0";
    enum { SIZE = sizeof lead + 4 };
    return bytes.size > SIZE && memcmp(bytes.data, lead, sizeof lead) == 0 ? span_from(bytes, SIZE) : bytes;
}

/* NULL unless the bytes start a stream that can be written again. */
static const struct format *compression_of(struct span bytes)
{
    const struct format *format = format_of(without_frame_size(bytes));
    if (!format || format->packing != PACKED_STREAM || !text_among(format->name, "gzip xz zstd bzip2"))
        return NULL;
    return format;
}

/* Takes a stream off `rest`, or stops once it has given `enough` bytes. `out` may be NULL. */
static bool expand(const struct format *format, struct span *rest, uint64_t enough, struct spool *out)
{
    struct decoder *decoder = decoder_new(format->decoder, DECODER_MEMORY);
    char *chunk = pool_alloc(STEP, 1);
    struct span whole = *rest;
    enum decoded result = DECODED_MORE;
    uint64_t total = 0;
    *rest = without_frame_size(*rest);
    for (bool advances = true; advances && result == DECODED_MORE && total < enough;) {
        size_t size = STEP, offered = rest->size;
        result = decoder_step(decoder, rest, chunk, &size);
        advances = size || rest->size < offered;
        total += size;
        if (out)
            spool_add(out, chunk, size);
        roster_tick(whole, offered - rest->size);
    }
    decoder_free(decoder);
    pool_free(chunk);
    if (result == DECODED_ALL)
        return true;
    if (total >= enough)
        return fail("it expands past the limit of %d GiB", (int)(NORM_LARGEST_EXPANSION >> 30));
    if (result == DECODED_MORE)
        return fail("damaged %s data: it is cut short", format->name);
    return fail("damaged %s data: it does not decode, or has a bad checksum", format->name);
}

static bool holds_archive(const struct format *format, struct span stream)
{
    struct spool head = spool_new();
    expand(format, &stream, TAR_BLOCK, &head);
    bool holds = is_sequential(buffer_span(&head.held));
    spool_close(&head);
    return holds;
}

enum layers_kind layers_kind(struct span file)
{
    const struct format *format = format_of(file);
    if (handler_for(file) || compression_of(file))
        return LAYERS_KNOWN;
    if (format && format->packing == PACKED_SKIPPABLE) {
        error_set("it starts with a skippable zstd frame, which is a dialect that is not known; rewrite the "
                  "archive before it is compressed");
        return LAYERS_FOREIGN;
    }
    for (size_t i = 0; format && i < COUNT(foreign); i++) {
        if (text_among(format->name, foreign[i].formats)) {
            error_set("%s files of this kind are not rewritten; %s", format->name, foreign[i].advice);
            return LAYERS_FOREIGN;
        }
    }
    return LAYERS_NO_ARCHIVE;
}

static void skip_zeros(struct span *rest)
{
    size_t zeros = 0;
    while (zeros < rest->size && !rest->data[zeros])
        zeros++;
    *rest = span_from(*rest, zeros);
}

static bool repack_archive(const struct handler *handler, struct span *rest, const struct norm *norm,
                           struct spool *out)
{
    struct span old = *rest, all;
    uint64_t start = out->size, before, after;
    struct pool_scope *scope = pool_open();
    bool done = handler->repack(rest, norm, out);
    pool_close(scope);
    if (!done || !handler->take_inventory(old, &before))
        return false;
    spool_release_pages(old);
    if (!spool_view(out, &all))
        return false;
    /* What was dropped has been compared with the member that stays. */
    if (!handler->take_inventory(span_from(all, (size_t)start), &after) ||
        (after != before && !(norm->wishes & WISH_NO_REPEATS)))
        return fail("the new archive would not hold what the old one does");
    spool_release_pages(all);
    return true;
}

/* The archives of an initrd may be compressed one by one. A parallel compressor instead cuts one archive into
 * many. */
static bool ends_cpio(struct span plain)
{
    struct span rest = plain;
    while (rest.size && !rest.data[rest.size - 1])
        rest.size--;
    if (!cpio_is(plain) || rest.size < strlen(CPIO_TRAILER))
        return false;
    return span_starts(span_from(rest, rest.size - strlen(CPIO_TRAILER)), CPIO_TRAILER);
}

static bool expand_archive(const struct format *format, struct span *rest, struct spool *expanded,
                           struct span *plain)
{
    do {
        if (expanded->size >= NORM_LARGEST_EXPANSION)
            return fail("it expands past the limit of %d GiB", (int)(NORM_LARGEST_EXPANSION >> 30));
        if (!expand(format, rest, NORM_LARGEST_EXPANSION - expanded->size, expanded))
            return false;
        if (!spool_view(expanded, plain))
            return false;
    } while (compression_of(*rest) == format && !ends_cpio(*plain));
    return true;
}

static bool reads_back(const struct format *format, struct span packed, struct span plain)
{
    struct decoder *decoder = decoder_new(format->decoder, DECODER_MEMORY);
    char *chunk = pool_alloc(STEP, 1);
    struct span unread = packed, unseen = plain;
    enum decoded result = DECODED_MORE;
    for (size_t size = STEP; result == DECODED_MORE && (size || unread.size);) {
        size = STEP;
        result = decoder_step(decoder, &unread, chunk, &size);
        if (size > unseen.size || memcmp(chunk, unseen.data, size) != 0)
            result = DECODED_DAMAGE;
        else
            unseen = span_from(unseen, size);
        if ((plain.size - unseen.size) % SPOOL_LARGEST_HELD < size) {
            spool_release_pages(packed);
            spool_release_pages(plain);
        }
    }
    decoder_free(decoder);
    if (result != DECODED_ALL || unread.size || unseen.size)
        return fail("the new %s data would not hold what it should", format->name);
    return true;
}

static bool compress(const struct format *format, struct span model, struct spool *repacked,
                     struct spool *out)
{
    uint64_t start = out->size;
    struct span plain, all;
    if (!spool_view(repacked, &plain) || !encoder_write(format->decoder, model, plain, out))
        return false;
    if (!spool_view(out, &all))
        return false;
    return reads_back(format, span_from(all, (size_t)start), plain);
}

static bool repack_sequence(struct span rest, bool may_be_compressed, const struct norm *norm,
                            struct spool *out);

/* Only gzip describes a file that it holds, and it does that in its header alone. */
static void copy_stream(const struct format *format, struct span stream, const struct norm *norm,
                        struct spool *out)
{
    enum { TIME_AT = 4 };
    bool is_timeless = stream.size > TIME_AT + 4 && memcmp(stream.data + TIME_AT, "\0\0\0", 4) == 0;
    if (format->decoder == DECODER_GZIP && !(norm->wishes & WISH_COMPRESSION && is_timeless)) {
        encoder_write_gzip_header(stream, out);
        stream = span_from(stream, gzip_header(stream).size);
    }
    spool_add_mapped(out, stream);
}

bool layers_are_equal(struct span one, struct span two)
{
    if (one.size != two.size)
        return false;
    for (size_t at = 0; at < one.size; at += SPOOL_LARGEST_HELD) {
        if (memcmp(one.data + at, two.data + at, smaller(one.size - at, SPOOL_LARGEST_HELD)) != 0)
            return false;
        spool_release_pages(one);
        spool_release_pages(two);
    }
    return true;
}

static bool has_become(struct span old, struct spool *out, uint64_t start)
{
    struct span all;
    return spool_view(out, &all) && layers_are_equal(old, span_from(all, (size_t)start));
}

/* Unless the build has chosen its compression, it is compressed again, so that the result does not depend on
 * what compressed it before. */
static bool repack_compressed(const struct format *format, struct span *rest, const struct norm *norm,
                              struct spool *out)
{
    struct spool expanded = spool_new(), repacked = spool_new();
    struct span model = *rest, plain;
    bool done =
        expand_archive(format, rest, &expanded, &plain) && repack_sequence(plain, false, norm, &repacked);
    bool is_kept = done && norm->wishes & WISH_COMPRESSION && has_become(plain, &repacked, 0);
    spool_close(&expanded);
    if (is_kept)
        copy_stream(format, (struct span){model.data, model.size - rest->size}, norm, out);
    else if (done)
        done = compress(format, model, &repacked, out);
    spool_close(&repacked);
    return done;
}

static bool copy_compressed_file(const struct format *format, struct span *rest, const struct norm *norm,
                                 struct spool *out)
{
    struct span stream = *rest;
    if (!expand(format, rest, NORM_LARGEST_EXPANSION, NULL))
        return false;
    copy_stream(format, (struct span){stream.data, stream.size - rest->size}, norm, out);
    return true;
}

/* One pass over archives that stand in a row. */
struct sequence {
    struct span whole, rest;
    const struct norm *norm;
    struct spool *out;
    uint64_t start; /* The position in `out` at which it starts. */
};

static uint64_t rounded_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* More zeros than a packer writes were put there on purpose, as to fill a partition or to place what follows.
 * `handler` is NULL after a compressed stream. */
static bool keep_padding(struct sequence *sequence, const struct handler *handler, size_t begun)
{
    enum { ALIGNMENT = 4 };
    size_t ended = sequence->whole.size - sequence->rest.size;
    skip_zeros(&sequence->rest);
    size_t padded = sequence->whole.size - sequence->rest.size;
    size_t usual =
        handler ? begun + (size_t)rounded_up(ended - begun + handler->end, handler->record) : ended;
    if (padded < usual + ALIGNMENT)
        return true;
    /* bsdtar fills its last record also behind a compressed stream. */
    if (!handler && !sequence->rest.size && padded == rounded_up(ended, TAR_RECORD))
        padded = TAR_RECORD;
    else if (sequence->out->size - sequence->start > padded)
        return fail("it would outgrow its padding; pin it before it is padded");
    spool_pad(sequence->out, sequence->start, padded);
    return true;
}

/* They can stay only if nothing before them has changed. */
static bool keep_unknown_bytes(struct sequence *sequence, bool is_outermost)
{
    struct span before = {sequence->whole.data, sequence->whole.size - sequence->rest.size};
    if (!(sequence->norm->wishes & WISH_COMPRESSION) || !has_become(before, sequence->out, sequence->start))
        return fail("bytes of a kind that is not known follow it, which may be a signature or an index; pin "
                    "the archive before %s",
                    is_outermost ? "they are added" : "it is compressed");
    spool_add_mapped(sequence->out, sequence->rest);
    sequence->rest = span_from(sequence->rest, sequence->rest.size);
    return true;
}

static bool repack_parts(struct sequence *sequence, bool may_be_compressed)
{
    enum { CPIO_ALIGNMENT = 4 };
    struct span *rest = &sequence->rest;
    const struct format *format = compression_of(*rest);
    bool is_one_file = !handler_for(*rest) && format && !holds_archive(format, *rest);
    while (rest->size) {
        const struct handler *handler = is_one_file ? NULL : handler_for(*rest);
        size_t begun = sequence->whole.size - rest->size;
        bool done;
        format = compression_of(*rest);
        if (is_one_file && format) {
            done = copy_compressed_file(format, rest, sequence->norm, sequence->out);
        } else if (handler && (handler->is_sequential || !begun)) {
            spool_pad(sequence->out, sequence->start, CPIO_ALIGNMENT);
            done = repack_archive(handler, rest, sequence->norm, sequence->out);
        } else if (format && may_be_compressed) {
            done = repack_compressed(format, rest, sequence->norm, sequence->out);
        } else {
            return keep_unknown_bytes(sequence, may_be_compressed);
        }
        if (!done || !keep_padding(sequence, handler, begun))
            return false;
    }
    return true;
}

/* Enough to know an archive again, without reading all of it. */
static uint64_t key_of(struct span archive)
{
    enum { SAMPLE = 1 << 20 };
    size_t size = smaller(archive.size, SAMPLE);
    struct span ends[] = {{archive.data, size}, span_from(archive, archive.size - size)};
    return hash_bytes(ends[0]) + 3 * hash_bytes(ends[1]) + archive.size;
}

static bool repack_sequence(struct span rest, bool may_be_compressed, const struct norm *norm,
                            struct spool *out)
{
    const struct pinning *pinning = norm->pinning;
    struct sequence sequence = {rest, rest, norm, out, out->size};
    struct span all;
    if (pinning && pinning->has_archive(key_of(rest))) {
        spool_add_mapped(out, rest);
        return true;
    }
    if (!repack_parts(&sequence, may_be_compressed))
        return false;
    if (pinning && pinning->note_archive && spool_view(out, &all))
        pinning->note_archive(key_of(span_from(all, (size_t)sequence.start)));
    return true;
}

bool layers_repack(struct span file, const struct norm *norm, struct spool *out)
{
    enum layers_kind kind = layers_kind(file);
    if (kind == LAYERS_NO_ARCHIVE)
        return fail("not a tar, zip, cpio, ar or gzip file");
    if (kind == LAYERS_FOREIGN)
        return false;
    return repack_sequence(file, true, norm, out);
}
