/* What libarchive reads. */
#include "common/base/error.h"
#include "formats/archive/openers.h"
#include "formats/archive/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>

enum { STEP = 1 << 17, KEPT_BEHIND = 1 << 14, LARGEST_HEADER = 4 << 20, ISO_DESCRIPTORS = 42 << 10 };

struct reading {
    struct walker *walker;
    const struct format *format;
    struct archive *reader;
    struct stream *stream; /* NULL if the archive is in memory. */
    uint64_t start;        /* The position of the archive in the stream. */
    size_t handed_out;     /* The bytes of the window that libarchive has been given. */
    bool is_in_header;
    struct span image; /* An ISO image, whose listing need not name all that it holds. */
    uint64_t shown;    /* How much of it the visitor has seen. */
    size_t members;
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
    if (got < 0) {
        if (archive_error_string(stream->source))
            stream->failure = archive_error_string(stream->source);
        else
            stream->failure = "damaged";
    }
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

static bool has_plain_headers(const struct reading *reading)
{
    return reading->stream && text_among(reading->format->name, "tar zip");
}

/* A tar header as it is stored has pax records that libarchive does not pass on. */
static struct span stored_header(const struct reading *reading, uint64_t from)
{
    const struct stream *stream = reading->stream;
    uint64_t to = position_of(reading);
    if (!stream || !has_plain_headers(reading))
        return span_of("");
    if (from < stream->position)
        from = stream->position;
    if (to <= from || to > stream->position + stream->window.size)
        return span_of("");
    return (struct span){stream->window.data + (from - stream->position), (size_t)(to - from)};
}

static struct member_header header_of(struct archive_entry *entry)
{
    struct attribute attribute;
    struct member_header header = {
        archive_entry_pathname(entry), archive_entry_symlink(entry), archive_entry_hardlink(entry),
        archive_entry_uname(entry),    archive_entry_mode(entry),    archive_entry_mtime(entry),
        archive_entry_uid(entry),      archive_entry_gid(entry),     .device = archive_entry_rdev(entry)};
    if (!header.name)
        header.name = "?";
    archive_entry_xattr_reset(entry);
    while (archive_entry_xattr_next(entry, &attribute.name, (const void **)&attribute.value.data,
                                    &attribute.value.size) == ARCHIVE_OK)
        vec_push(&header.attributes, attribute);
    return header;
}

static void visit_member(const struct reading *reading, struct archive_entry *entry, uint64_t start)
{
    struct walker *walker = reading->walker;
    struct member_header header = {0};
    struct stream contents = {.read = read_member, .source = reading->reader, .budget = &walker->budget};
    if (reading->format->packing != PACKED_FILTER)
        header = header_of(entry);
    header.stored = stored_header(reading, start);
    if (archive_entry_size(entry) > 0 && (uint64_t)archive_entry_size(entry) > walker->budget)
        walker->budget = 0;
    bool has_contents = walker->budget && (archive_entry_filetype(entry) != AE_IFDIR ||
                                           (has_plain_headers(reading) && archive_entry_size(entry) > 0));
    walker->visitor->member(walker, reading->format, &header, has_contents ? &contents : NULL);
    stream_close(&contents);
}

static bool report_damage(const struct reading *reading)
{
    const char *cause = archive_error_string(reading->reader);
    error_set("damaged %s data: %s", reading->format->name, text_or(cause, "bad header"));
    reading->walker->visitor->damage(reading->walker);
    return false;
}

/* libarchive goes on after a header that it had to skip, with only a warning or a request to try again. The
 * one harmless warning is of a name that is not in the locale's encoding. */
static bool lost_something(const struct reading *reading, int status)
{
    const char *cause = archive_error_string(reading->reader);
    if (status == ARCHIVE_OK)
        return false;
    if (status != ARCHIVE_WARN || !cause)
        return true;
    return !strstr(cause, "be converted") && !strstr(cause, "Can't translate");
}

/* Boot images, attributes, and files that only another tree of the image lists. */
static void show_unlisted(struct reading *reading, uint64_t end)
{
    uint64_t start = reading->shown;
    if (end <= start || end > reading->image.size)
        return;
    reading->walker->visitor->unlisted(reading->walker, start,
                                       (struct span){reading->image.data + start, (size_t)(end - start)});
    reading->shown = end;
}

/* False if nothing after this member can be read. */
static bool take_member(struct reading *reading, struct archive_entry *entry, uint64_t start)
{
    struct walker *walker = reading->walker;
    struct pool_scope *scope = pool_open();
    size_t failures = walker->failures;
    bool has_data = archive_entry_filetype(entry) == AE_IFREG && archive_entry_size(entry) > 0;
    if (has_data)
        show_unlisted(reading, position_of(reading));
    visit_member(reading, entry, start);
    if (has_data && position_of(reading) > reading->shown)
        reading->shown = position_of(reading);
    pool_close(scope);
    reading->members++;
    if (walker->stopped || !walker->budget)
        return false;
    bool source_failed = reading->stream && reading->stream->failure;
    if (walker->failures > failures && (reading->format->packing == PACKED_FILTER || source_failed))
        return false;
    if (has_plain_headers(reading) && archive_read_data_skip(reading->reader) == ARCHIVE_FATAL)
        return report_damage(reading);
    return true;
}

/* False if it stopped before the end. */
static bool take_members(struct reading *reading)
{
    for (;;) {
        struct archive_entry *entry;
        uint64_t start = position_of(reading);
        reading->is_in_header = has_plain_headers(reading);
        int status = next_header(reading->reader, &entry);
        reading->is_in_header = false;
        if (status == ARCHIVE_EOF)
            return true;
        if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY)
            return report_damage(reading);
        /* If a filter does not accept its header, the bytes come back as they are. */
        if (reading->format->packing == PACKED_FILTER && archive_filter_count(reading->reader) < 2)
            return report_damage(reading);
        if (lost_something(reading, status))
            report_damage(reading);
        if (!take_member(reading, entry, start))
            return false;
    }
}

/* libarchive passes over a zip member whose header is damaged without a word. The list at the end still has
 * it. */
static void check_zip_list(const struct reading *reading)
{
    struct span rest = walker_hold(reading->walker, reading->stream);
    const char *list = span_find(rest, "PK\1\2");
    size_t listed = 0;
    if (!list)
        return;
    rest = span_from(rest, (size_t)(list - rest.data));
    for (struct zip_record record; zip_take_record(&rest, &record);)
        listed++;
    if (listed <= reading->members)
        return;
    error_set("damaged zip data: it lists %zu members, but only %zu can be found", listed, reading->members);
    reading->walker->visitor->damage(reading->walker);
}

void library_open(struct walker *walker, struct stream *stream, const struct format *format)
{
    struct reading reading = {walker, format, archive_read_new(), stream, .start = stream->position};
    uint64_t *budget = stream->budget;
    format->enable(reading.reader);
    if (format->packing == PACKED_FILTER) {
        archive_read_support_format_raw(reading.reader);
        archive_read_support_format_empty(reading.reader);
    }
    stream->budget = NULL; /* Only the bytes of the innermost stream count against the limit. */
    bool is_whole = false;
    if (archive_read_open(reading.reader, &reading, NULL, next_block, NULL) < ARCHIVE_WARN)
        report_damage(&reading);
    else
        is_whole = take_members(&reading) && position_of(&reading) > reading.start;
    if (is_whole)
        stream_advance(stream, position_of(&reading));
    else
        stream_abandon(stream);
    stream->budget = budget;
    stream->failure = NULL; /* The reader has reported it. */
    if (is_whole && text_equal(format->name, "zip"))
        check_zip_list(&reading);
    archive_read_free(reading.reader);
}

void library_open_indexed(struct walker *walker, struct stream *stream, const struct format *format)
{
    struct span bytes = walker_hold(walker, stream);
    if (!bytes.size)
        return;
    struct reading reading = {.walker = walker, .format = format, .reader = archive_read_new()};
    size_t size = 0;
    if (format->extent)
        size = format->extent(format, bytes);
    if (text_equal(format->name, "ISO")) {
        reading.image = bytes;
        reading.shown = smaller(bytes.size, ISO_DESCRIPTORS);
        walker->visitor->metadata(walker, (struct span){bytes.data, (size_t)reading.shown});
    }
    format->enable(reading.reader);
    if (archive_read_open_memory(reading.reader, bytes.data, bytes.size) >= ARCHIVE_WARN)
        take_members(&reading);
    else
        report_damage(&reading);
    show_unlisted(&reading, reading.image.size);
    archive_read_free(reading.reader);
    stream_advance(stream, stream->position + (size ? size : bytes.size));
}
