#include "audit/container.h"

#include "audit/binary.h"
#include "audit/magic.h"
#include "audit/stream.h"
#include "common/error.h"
#include "common/file.h"
#include "formats/bitcode.h"
#include "formats/elf/elf.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALL_BINARY = 4 << 20,
    WINDOW = 1 << 17,
    MARGIN = 8192,            /* Kept on both sides of a window, so that no path is cut. */
    LARGEST_BINARY = 96 << 20 /* A larger ELF file inside a package is not held in memory. */
};

static void scan_stream(struct scan *scan, struct stream *stream);

/* Searches up to the position `end`. `copy`, if given, receives the bytes from the position `copy_from`. */
static void scan_plain(struct scan *scan, struct stream *stream, uint64_t end, struct buffer *copy,
                       uint64_t copy_from)
{
    for (uint64_t done = stream->position; done < end;) {
        struct span window = stream_fill(stream, WINDOW + 2 * MARGIN);
        bool last = stream->ended || end - stream->position <= window.size;
        window.size = end - stream->position < window.size ? (size_t)(end - stream->position) : window.size;
        uint64_t limit = stream->position + window.size - (last ? 0 : MARGIN);
        if (copy && limit > copy_from && copy->size < (size_t)WINDOW * 32) {
            uint64_t start = done > copy_from ? done : copy_from;
            buffer_add(copy, window.data + (start - stream->position), (size_t)(limit - start));
        }
        struct pool_scope *scope = pool_open();
        findings found = {0};
        scan_find(scan, scan->options->search, window, &(struct finding){.offset = stream->position}, &found);
        vec_each(finding, &found) {
            uint64_t place = finding->offset + (uint64_t)(finding->path - finding->text);
            if (place >= done && place < limit)
                scan_record(scan, finding);
        }
        pool_close(scope);
        stream_consume(stream, window.size - (last ? 0 : 2 * MARGIN));
        done = last ? end : limit;
    }
}

static void refuse(struct scan *scan, struct stream *stream, const struct format *format)
{
    error_set("cannot look inside a %s file; unpack it first", format->name);
    scan_error(scan);
    scan_plain(scan, stream, UINT64_MAX, NULL, 0);
}

/* Its bytes can still be searched as they pass. The section headers, at the end, say whether that saw
 * everything. */
static void scan_huge_binary(struct scan *scan, struct stream *stream)
{
    struct elf elf;
    struct buffer headers = {0};
    buffer_extend(&headers, 0);
    bool is_elf = elf_is(buffer_span(&stream->window));
    elf_open(&elf, (struct span){stream->window.data, sizeof(Elf64_Ehdr)});
    scan_plain(scan, stream, UINT64_MAX, &headers, elf.sections_at);
    bool complete = is_elf;
    for (size_t i = 0; i < elf.section_count; i++) {
        struct cursor flags =
            cursor_at(cursor_on(buffer_span(&headers), elf.big_endian), i * elf.section_size + 8);
        complete &=
            !(cursor_number(&flags, elf_word(&elf)) & (SHF_COMPRESSED | SHF_EXCLUDE)) && !flags.overrun;
    }
    if (complete)
        return;
    error_set("a member over %d MiB is searched only as it is stored, and this one has packed parts; unpack "
              "it first",
              LARGEST_BINARY >> 20);
    scan_error(scan);
}

static void enter(struct scan *scan, const char *name, struct stream *stream)
{
    const char *outer = scan->member;
    if (name)
        scan->member = outer ? text_format("%s!%s", outer, name) : name;
    if (++scan->depth > DEEPEST_NESTING) {
        error_set("nested deeper than the limit of %d levels", DEEPEST_NESTING);
        scan_error(scan);
        scan->stopped = true;
    } else {
        scan_stream(scan, stream);
    }
    scan->depth--;
    scan->member = outer;
}

static void scan_binary(struct scan *scan, struct span bytes)
{
    struct stream nested = {0};
    if (elf_is(bytes))
        binary_scan_elf(scan, bytes, &nested.memory);
    else
        binary_scan_bitcode(scan, bytes, NULL);
    if (nested.memory.size)
        enter(scan, ".gnu_debugdata", &nested);
}

static void open_binary(struct scan *scan, struct stream *stream, const struct format *format)
{
    /* Large members take turns, so that memory does not grow with the number of threads. */
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    (void)format;
    bool is_large = stream_fill(stream, SMALL_BINARY + 1).size > SMALL_BINARY;
    if (is_large)
        pthread_mutex_lock(&turn);
    struct span bytes = stream_fill(stream, LARGEST_BINARY + 1);
    if (bytes.size > LARGEST_BINARY)
        scan_huge_binary(scan, stream);
    else if (!stream->failure && scan->budget)
        scan_binary(scan, bytes);
    pool_free(stream->window.data);
    stream->window = (struct buffer){0};
    if (is_large)
        pthread_mutex_unlock(&turn);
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

static void scan_member(struct scan *scan, struct archive *reader, struct archive_entry *entry, bool is_named)
{
    const char *name = archive_entry_pathname(entry), *target = archive_entry_symlink(entry),
               *outer = scan->member;
    name = name ? name : "?";
    if (is_named)
        scan->member = outer ? text_format("%s!%s", outer, name) : name;
    /* A tree that was installed under the build directory gives names without the first slash. */
    scan_bytes(scan,
               span_of(is_named && name[0] != '/'
                           ? text_format("/%s", name + (text_after(name, "./") ? 2 : 0))
                           : name),
               &(struct finding){.holder = HELD_IN_MEMBER_NAME});
    if (archive_entry_hardlink(entry))
        scan_bytes(scan, span_of(archive_entry_hardlink(entry)),
                   &(struct finding){.holder = HELD_IN_MEMBER_NAME});
    const char *attribute;
    struct span value;
    archive_entry_xattr_reset(entry);
    while (archive_entry_xattr_next(entry, &attribute, (const void **)&value.data, &value.size) == ARCHIVE_OK)
        scan_bytes(scan, value, &(struct finding){0});
    if (target)
        scan_bytes(scan, span_of(target), &(struct finding){.holder = HELD_IN_LINK_TARGET});
    if (archive_entry_size(entry) > 0 && (uint64_t)archive_entry_size(entry) > scan->budget)
        scan->budget = 0;
    else if (archive_entry_filetype(entry) != AE_IFDIR)
        enter(scan, NULL, &(struct stream){.archive = reader, .budget = &scan->budget});
    scan->member = outer;
}

/* Leaves the stream at whatever follows the archive, or at its end if nothing more can be read. */
static void read_members(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    bool is_stream = format->packing == PACKED_STREAM, whole = true;
    uint64_t start = stream->position, *budget = stream->budget;
    format->enable(reader);
    if (is_stream) {
        archive_read_support_format_raw(reader);
        archive_read_support_format_empty(reader);
    }
    stream->budget = NULL; /* Only the innermost bytes count. */
    int status = stream_feed(stream, reader);
    while (whole && status >= ARCHIVE_WARN && (status = next_header(reader, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        struct pool_scope *scope = pool_open();
        size_t errors = scan->errors.count;
        if (is_stream && archive_filter_count(reader) < 2)
            status =
                ARCHIVE_FATAL; /* Its header was not accepted, and the bytes would come back as they are. */
        else
            scan_member(scan, reader, entry, !is_stream);
        pool_close(scope);
        whole = !scan->stopped && scan->budget &&
                !(scan->errors.count > errors && (is_stream || stream->failure));
    }
    if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) {
        error_set("damaged %s data: %s", format->name,
                  archive_error_string(reader) ? archive_error_string(reader) : "bad header");
        scan_error(scan);
    }
    uint64_t end = start + (uint64_t)archive_filter_bytes(reader, -1);
    whole = whole && status == ARCHIVE_EOF && end > start;
    stream_consume(stream, !whole || end >= stream->position + stream->window.size ? stream->window.size
                           : end > stream->position ? (size_t)(end - stream->position)
                                                    : 0);
    stream->ended |= !whole;
    stream->budget = budget;
    stream->failure = NULL; /* The reader has reported it. */
    archive_read_free(reader);
}

/* A lead, then two headers that give their own sizes, then a compressed cpio archive. */
static void open_rpm(struct scan *scan, struct stream *stream, const struct format *format)
{
    enum { LEAD = 96, INTRO = 16, INDEX_ENTRY = 16 };
    (void)format;
    scan_plain(scan, stream, stream->position + LEAD, NULL, 0);
    for (int header = 0; header < 2; header++) {
        struct cursor intro = cursor_on(stream_fill(stream, INTRO), true);
        uint64_t magic = cursor_number(&intro, 8), size = cursor_number(&intro, 4) * INDEX_ENTRY;
        size += INTRO + cursor_number(&intro, 4);
        if (magic >> 32 != 0x8eade801 || intro.overrun)
            break;
        scan_plain(scan, stream, stream->position + (header ? size : (size + 7) / 8 * 8), NULL, 0);
    }
    const struct format *payload = magic_format(stream_fill(stream, MAGIC_HEAD));
    if (!payload || !payload->enable)
        stream->failure = "damaged rpm, or one whose payload is of an unknown kind";
}

/* A Java module, or a zip file that a script starts. */
static void skip_prefix(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct span head = stream_fill(stream, WINDOW);
    const char *zip = span_find(head, "PK\3\4");
    (void)format;
    scan_plain(scan, stream,
               zip && (zip[-1] == '\n' || !zip[-1]) ? stream->position + (uint64_t)(zip - head.data)
                                                    : UINT64_MAX,
               NULL, 0);
}

static void (*const openers[])(struct scan *, struct stream *, const struct format *) = {
    [PACKED_BINARY] = open_binary, [PACKED_ARCHIVE] = read_members,     [PACKED_STREAM] = read_members,
    [PACKED_RPM] = open_rpm,       [PACKED_AFTER_PREFIX] = skip_prefix, [PACKED_OPAQUELY] = refuse};

/* One archive may follow another, as in an initramfs. */
static bool skip_padding(struct stream *stream)
{
    for (struct span window; (window = stream_fill(stream, MAGIC_HEAD)).size && !window.data[0];) {
        size_t zeros = 0;
        for (window = stream_fill(stream, WINDOW); zeros < window.size && !window.data[zeros];)
            zeros++;
        stream_consume(stream, zeros);
    }
    return stream->window.size > 0;
}

static void scan_stream(struct scan *scan, struct stream *stream)
{
    do {
        const struct format *format = magic_format(stream_fill(stream, MAGIC_HEAD));
        if (format)
            openers[format->packing](scan, stream, format);
        else
            scan_plain(scan, stream, UINT64_MAX, NULL, 0);
    } while (!stream->failure && !scan->stopped && scan->budget && skip_padding(stream));
    if (stream->failure) {
        error_set("cannot read it: %s", stream->failure);
        scan_error(scan);
    }
}

static void report_limit(struct scan *scan)
{
    if (scan->budget || scan->stopped)
        return;
    error_set("it expands past the limit of %ju MiB; raise it with --max-size",
              (uintmax_t)(scan->options->size_limit >> 20));
    scan_error(scan);
}

void container_scan_memory(struct scan *scan, struct span bytes)
{
    if (elf_is(bytes) || bitcode_is(bytes))
        scan_binary(scan, bytes);
    else
        scan_stream(scan, &(struct stream){.memory = bytes});
    report_limit(scan);
}

static void scan_file(struct scan *scan, const char *path)
{
    struct stream stream = {.is_file = true, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (stream.descriptor < 0) {
        error_set_errno("cannot read it");
        scan_error(scan);
        return;
    }
    struct span head = stream_fill(&stream, WINDOW), whole;
    if (stream.ended || !(elf_is(head) || bitcode_is(head)) || !file_map(path, &whole)) {
        scan_stream(scan, &stream);
    } else {
        scan_binary(scan, whole);
        file_unmap(whole);
    }
    report_limit(scan);
    close(stream.descriptor);
}

void container_scan_entry(struct scan *scan, const struct tree_entry *entry)
{
    char target[PATH_MAX];
    ssize_t length = S_ISLNK(entry->mode) ? readlink(entry->path, target, sizeof target) : 0;
    if (entry->error)
        vec_push(&scan->errors, entry->error);
    else if (length > 0)
        scan_bytes(scan, (struct span){target, (size_t)length},
                   &(struct finding){.holder = HELD_IN_LINK_TARGET});
    else if (S_ISREG(entry->mode) || (entry->named && S_ISFIFO(entry->mode)))
        scan_file(scan, entry->path);
    else if (entry->named && !S_ISDIR(entry->mode))
        vec_push(&scan->errors, text_format("%s: a device or socket, which is not read", entry->path));
}
