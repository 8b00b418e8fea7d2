/* What libarchive reads. */
#include "audit/containers/openers.h"
#include "common/base/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>

enum { STEP = 1 << 17, KEPT_BEHIND = 1 << 14, LARGEST_HEADER = 4 << 20, ISO_DESCRIPTORS = 42 << 10 };

struct reading {
    struct scan *scan;
    const struct format *format;
    struct archive *reader;
    struct stream *stream; /* NULL if the archive is in memory. */
    uint64_t start;        /* Of the archive, in the stream. */
    size_t handed_out;     /* Of the window. */
    bool is_in_header;
    struct span image; /* An ISO image, whose listing need not name all that it holds. */
    uint64_t searched; /* How far. */
};

/* A header stays in the window until it is searched. libarchive reads a little ahead, so its start may lie in
 * the block before. */
static la_ssize_t next_block(struct archive *reader, void *context, const void **block)
{
    struct reading *reading = context;
    struct stream *stream = reading->stream;
    if (reading->handed_out == stream->window.size &&
        reading->handed_out > (reading->is_in_header ? LARGEST_HEADER : KEPT_BEHIND)) {
        stream_consume(stream, reading->handed_out - KEPT_BEHIND);
        reading->handed_out = KEPT_BEHIND;
    }
    struct span fresh = span_from(stream_fill(stream, reading->handed_out + STEP), reading->handed_out);
    *block = fresh.data;
    reading->handed_out += fresh.size;
    if (fresh.size || !stream->failure)
        return (la_ssize_t)fresh.size;
    archive_set_error(reader, EIO, "%s", stream->failure);
    return -1;
}

static ssize_t read_member(struct stream *stream, char *out, size_t size)
{
    ssize_t got = archive_read_data(stream->source, out, size);
    if (got < 0)
        stream->failure =
            archive_error_string(stream->source) ? archive_error_string(stream->source) : "damaged";
    return got;
}

static locale_t utf8;

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* libarchive drops a name that it cannot convert to the locale's encoding. */
static int next_header(struct archive *reader, struct archive_entry **entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t usual = uselocale(utf8);
    int status = archive_read_next_header(reader, entry);
    uselocale(usual);
    return status;
}

static uint64_t position_of(const struct reading *reading)
{
    return reading->start + (uint64_t)archive_filter_bytes(reading->reader, -1);
}

static bool is_part_of(const char *part, const char *whole)
{
    return whole && strstr(whole, part);
}

/* A tar header as it is stored has the owner, the group, and pax records that libarchive does not pass on. */
static void scan_stored_header(const struct reading *reading, uint64_t from, struct archive_entry *entry)
{
    const struct stream *stream = reading->stream;
    uint64_t to = position_of(reading);
    findings found = {0};
    from = from > stream->position ? from : stream->position;
    if (to <= from || to > stream->position + stream->window.size)
        return;
    scan_find(reading->scan, reading->scan->options->search,
              (struct span){stream->window.data + (from - stream->position), (size_t)(to - from)},
              &(struct finding){.holder = HELD_IN_METADATA}, &found, NULL);
    vec_each(finding, &found) {
        bool is_name = entry && finding->root &&
                       (is_part_of(finding->path, archive_entry_pathname(entry)) ||
                        is_part_of(finding->path, archive_entry_symlink(entry)) ||
                        is_part_of(finding->path, archive_entry_hardlink(entry)));
        if (!is_name)
            scan_record(reading->scan, finding);
    }
}

static void scan_field(struct scan *scan, const char *text, enum holder holder)
{
    if (text)
        scan_bytes(scan, span_of(text), &(struct finding){.holder = holder});
}

static void scan_fields(struct scan *scan, struct archive_entry *entry)
{
    const char *attribute;
    struct span value;
    scan_field(scan, archive_entry_hardlink(entry), HELD_IN_MEMBER_NAME);
    scan_field(scan, archive_entry_symlink(entry), HELD_IN_LINK_TARGET);
    archive_entry_xattr_reset(entry);
    while (archive_entry_xattr_next(entry, &attribute, (const void **)&value.data, &value.size) == ARCHIVE_OK)
        scan_bytes(scan, value, &(struct finding){.holder = HELD_IN_METADATA});
}

static bool has_plain_headers(const struct reading *reading)
{
    return reading->stream && text_among(reading->format->name, "tar zip");
}

static void scan_member(const struct reading *reading, struct archive_entry *entry, uint64_t header)
{
    struct scan *scan = reading->scan;
    const char *name = archive_entry_pathname(entry), *outer = scan->member;
    if (reading->format->packing != PACKED_FILTER)
        container_begin_member(scan, name ? name : "?");
    scan_fields(scan, entry);
    if (has_plain_headers(reading))
        scan_stored_header(reading, header, entry);
    if (archive_entry_size(entry) > 0 && (uint64_t)archive_entry_size(entry) > scan->budget)
        scan->budget = 0;
    else if (archive_entry_filetype(entry) != AE_IFDIR)
        container_enter(
            scan, NULL,
            &(struct stream){.read = read_member, .source = reading->reader, .budget = &scan->budget});
    scan->member = outer;
}

static bool report_damage(const struct reading *reading)
{
    const char *cause = archive_error_string(reading->reader);
    error_set("damaged %s data: %s", reading->format->name, cause ? cause : "bad header");
    scan_error(reading->scan);
    return false;
}

/* Boot images, attributes, and files that only another tree of the image lists. */
static void scan_unlisted(struct reading *reading, uint64_t end)
{
    uint64_t start = reading->searched;
    if (end <= start || end > reading->image.size)
        return;
    container_search(reading->scan, text_format("@0x%" PRIx64, start),
                     (struct span){reading->image.data + start, (size_t)(end - start)});
    reading->searched = end;
}

/* False if it stopped before the end. */
static bool scan_members(struct reading *reading)
{
    struct scan *scan = reading->scan;
    bool is_filter = reading->format->packing == PACKED_FILTER;
    for (;;) {
        struct archive_entry *entry;
        uint64_t header = position_of(reading);
        reading->is_in_header = has_plain_headers(reading);
        int status = next_header(reading->reader, &entry);
        reading->is_in_header = false;
        if (status == ARCHIVE_EOF)
            return true;
        /* If a filter does not accept its header, the bytes come back as they are. */
        if (status < ARCHIVE_WARN || (is_filter && archive_filter_count(reading->reader) < 2))
            return report_damage(reading);
        struct pool_scope *scope = pool_open();
        size_t errors = scan->failures;
        bool has_data = archive_entry_filetype(entry) == AE_IFREG && archive_entry_size(entry) > 0;
        if (has_data)
            scan_unlisted(reading, position_of(reading));
        scan_member(reading, entry, header);
        if (has_data && position_of(reading) > reading->searched)
            reading->searched = position_of(reading);
        pool_close(scope);
        if (scan->stopped || !scan->budget)
            return false;
        if (scan->failures > errors && (is_filter || (reading->stream && reading->stream->failure)))
            return false;
        if (has_plain_headers(reading) && archive_read_data_skip(reading->reader) == ARCHIVE_FATAL)
            return report_damage(reading);
    }
}

void archives_open(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct reading reading = {scan, format, archive_read_new(), stream, .start = stream->position};
    uint64_t *budget = stream->budget;
    format->enable(reading.reader);
    if (format->packing == PACKED_FILTER) {
        archive_read_support_format_raw(reading.reader);
        archive_read_support_format_empty(reading.reader);
    }
    stream->budget = NULL; /* Only the innermost bytes count. */
    bool is_open = archive_read_open(reading.reader, &reading, NULL, next_block, NULL) >= ARCHIVE_WARN;
    bool whole = is_open ? scan_members(&reading) : report_damage(&reading);
    if (whole && position_of(&reading) > reading.start) {
        stream_advance(stream, position_of(&reading));
    } else {
        stream_consume(stream, stream->window.size);
        stream->ended = true;
    }
    stream->budget = budget;
    stream->failure = NULL; /* The reader has reported it. */
    archive_read_free(reading.reader);
}

void archives_open_indexed(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct span bytes = container_hold(scan, stream, format);
    if (!bytes.size)
        return;
    struct reading reading = {.scan = scan, .format = format, .reader = archive_read_new()};
    size_t size = format->extent ? format->extent(format, bytes) : 0;
    if (text_equal(format->name, "ISO")) {
        reading.image = bytes;
        reading.searched = bytes.size < ISO_DESCRIPTORS ? bytes.size : ISO_DESCRIPTORS;
        scan_bytes(scan, (struct span){bytes.data, (size_t)reading.searched},
                   &(struct finding){.holder = HELD_IN_METADATA});
    }
    format->enable(reading.reader);
    if (archive_read_open_memory(reading.reader, bytes.data, bytes.size) >= ARCHIVE_WARN)
        scan_members(&reading);
    else
        report_damage(&reading);
    scan_unlisted(&reading, reading.image.size);
    archive_read_free(reading.reader);
    stream_advance(stream, stream->position + (size ? size : bytes.size));
}
