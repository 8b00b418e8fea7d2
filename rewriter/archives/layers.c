#include "rewriter/archives/layers.h"

#include "common/base/error.h"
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
} handlers[] = {
    {tar_is, repack_tar, inventory_of_tar, true},
    {cpio_is, repack_cpio, inventory_of_cpio, true},
    {is_ar, repack_ar, inventory_of_ar, false},
    {repack_is_zip, repack_zip, inventory_of_zip, false},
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

/* NULL unless the bytes start a stream that can be written again. */
static const struct format *compression_of(struct span bytes)
{
    const struct format *format = format_of(bytes);
    if (!format || format->packing != PACKED_STREAM)
        return NULL;
    if (!text_among(format->name, "gzip xz zstd bzip2"))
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
        error_set("it starts with a skippable zstd frame, which is a dialect that is not known");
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
    if (!handler->take_inventory(span_from(all, (size_t)start), &after) || after != before)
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
    if (!spool_view(repacked, &plain))
        return false;
    if (!encoder_write(format->decoder, model, plain, out))
        return false;
    if (!spool_view(out, &all))
        return false;
    return reads_back(format, span_from(all, (size_t)start), plain);
}

static bool repack_sequence(struct span rest, bool may_be_compressed, const struct norm *norm,
                            struct spool *out);

/* It is always compressed again, so that the result does not depend on what compressed it before. */
static bool repack_compressed(const struct format *format, struct span *rest, const struct norm *norm,
                              struct spool *out)
{
    struct spool expanded = spool_new(), repacked = spool_new();
    struct span model = *rest, plain;
    bool done = expand_archive(format, rest, &expanded, &plain);
    if (done)
        done = repack_sequence(plain, false, norm, &repacked);
    spool_close(&expanded);
    if (done)
        done = compress(format, model, &repacked, out);
    spool_close(&repacked);
    return done;
}

/* Only gzip describes a file that it holds, and it does that in its header alone. */
static bool copy_compressed_file(const struct format *format, struct span *rest, struct spool *out)
{
    struct span stream = *rest;
    if (!expand(format, rest, NORM_LARGEST_EXPANSION, NULL))
        return false;
    stream.size -= rest->size;
    if (format->decoder == DECODER_GZIP) {
        encoder_write_gzip_header(stream, out);
        stream = span_from(stream, gzip_header(stream).size);
    }
    spool_add_mapped(out, stream);
    return true;
}

static bool repack_sequence(struct span rest, bool may_be_compressed, const struct norm *norm,
                            struct spool *out)
{
    enum { CPIO_ALIGNMENT = 4 };
    const struct format *format = compression_of(rest);
    bool is_one_file = !handler_for(rest) && format && !holds_archive(format, rest);
    for (uint64_t start = out->size; rest.size; skip_zeros(&rest)) {
        const struct handler *handler = handler_for(rest);
        bool done;
        format = compression_of(rest);
        if (is_one_file && format) {
            done = copy_compressed_file(format, &rest, out);
        } else if (handler && (handler->is_sequential || out->size == start)) {
            spool_pad(out, start, CPIO_ALIGNMENT);
            done = repack_archive(handler, &rest, norm, out);
        } else if (format && may_be_compressed) {
            done = repack_compressed(format, &rest, norm, out);
        } else {
            done = fail("bytes of a kind that is not known follow it, which may be a signature");
        }
        if (!done)
            return false;
    }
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
