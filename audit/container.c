#include "audit/container.h"

#include "audit/binary.h"
#include "audit/stream.h"
#include "common/error.h"
#include "common/file.h"
#include "formats/bitcode.h"
#include "formats/elf.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD = 512,
    WINDOW = 1 << 17,
    MARGIN = 8192,            /* Kept on both sides of a window, so that no path is cut. */
    LARGEST_BINARY = 96 << 20 /* A larger ELF file inside a package is not held in memory. */
};

struct format;
typedef void opener(struct scan *scan, struct stream *stream, const struct format *format);
static opener open_binary, open_archive, open_compressed, open_rpm, refuse;

#define MAGIC(text)                                                                                          \
    {                                                                                                        \
        text, sizeof(text) - 1                                                                               \
    }

static const struct format {
    const char *name;
    size_t offset;
    struct span magic;
    opener *open;
    int (*enable)(struct archive *);
} formats[] = {
    {"ELF", 0, MAGIC(ELFMAG), open_binary, NULL},
    {"bitcode", 0, MAGIC("BC\xc0\xde"), open_binary, NULL},
    {"bitcode", 0, MAGIC("\xde\xc0\x17\x0b"), open_binary, NULL},
    {"ar", 0, MAGIC("!<arch>\n"), open_archive, archive_read_support_format_ar},
    {"tar", 257, MAGIC("ustar\0"), open_archive, archive_read_support_format_tar},
    {"tar", 257, MAGIC("ustar  \0"), open_archive, archive_read_support_format_tar},
    {"zip", 0, MAGIC("PK\3\4"), open_archive, archive_read_support_format_zip_streamable},
    {"cpio", 0, MAGIC("07070"), open_archive, archive_read_support_format_cpio},
    {"rpm", 0, MAGIC("\xed\xab\xee\xdb"), open_rpm, NULL},
    {"gzip", 0, MAGIC("\x1f\x8b\x08"), open_compressed, archive_read_support_filter_gzip},
    {"xz", 0,
     MAGIC("\xfd"
           "7zXZ\0"),
     open_compressed, archive_read_support_filter_xz},
    {"zstd", 0, MAGIC("\x28\xb5\x2f\xfd"), open_compressed, archive_read_support_filter_zstd},
    {"bzip2", 4, MAGIC("1AY&SY"), open_compressed, archive_read_support_filter_bzip2},
    {"lz4", 0, MAGIC("\x04\x22\x4d\x18"), open_compressed, archive_read_support_filter_lz4},
    {"lz4", 0, MAGIC("\x02\x21\x4c\x18"), open_compressed, archive_read_support_filter_lz4},
    {"lzip", 0, MAGIC("LZIP\1"), open_compressed, archive_read_support_filter_lzip},
    {"lzma", 0, MAGIC("\x5d\0\0\x80\0"), open_compressed, archive_read_support_filter_lzma},
    {"compress", 0, MAGIC("\x1f\x9d\x90"), open_compressed, archive_read_support_filter_compress},
    {"7-Zip", 0, MAGIC("7z\xbc\xaf\x27\x1c"), refuse, NULL},
    {"RAR", 0, MAGIC("Rar!\x1a\x07"), refuse, NULL},
    {"lzop", 0, MAGIC("\x89LZO\0"), refuse, NULL},
    {"SquashFS", 0, MAGIC("hsqs"), refuse, NULL},
    {"cramfs", 0, MAGIC("\x45\x3d\xcd\x28"), refuse, NULL},
    {"cabinet", 0, MAGIC("MSCF\0\0\0\0"), refuse, NULL},
    {"xar", 0, MAGIC("xar!\0"), refuse, NULL},
};

static void scan_stream(struct scan *scan, struct stream *stream);

static const struct format *format_of(struct span head)
{
    for (const struct format *format = formats; format < formats + COUNT(formats); format++)
        if (head.size >= format->offset + format->magic.size &&
            span_equal((struct span){head.data + format->offset, format->magic.size}, format->magic))
            return format;
    return NULL;
}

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
    (void)format;
    struct span bytes = stream_fill(stream, LARGEST_BINARY + 1);
    if (bytes.size > LARGEST_BINARY)
        scan_huge_binary(scan, stream);
    else if (!stream->failure && scan->budget)
        scan_binary(scan, bytes);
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
    if (target)
        scan_bytes(scan, span_of(target), &(struct finding){.holder = HELD_IN_LINK_TARGET});
    if (archive_entry_size(entry) > 0 && (uint64_t)archive_entry_size(entry) > scan->budget)
        scan->budget = 0;
    else if (archive_entry_filetype(entry) != AE_IFDIR)
        enter(scan, NULL, &(struct stream){.archive = reader, .budget = &scan->budget});
    scan->member = outer;
}

static void read_members(struct scan *scan, struct stream *stream, struct archive *reader,
                         const struct format *format)
{
    struct archive_entry *entry;
    stream->budget = NULL; /* Only the innermost bytes count. */
    int status = stream_feed(stream, reader);
    while (status >= ARCHIVE_WARN && !scan->stopped && scan->budget &&
           (status = archive_read_next_header(reader, &entry)) >= ARCHIVE_WARN && status != ARCHIVE_EOF) {
        struct pool_scope *scope = pool_open();
        size_t errors = scan->errors.count;
        if (format->open == open_compressed && archive_filter_count(reader) < 2)
            status =
                ARCHIVE_FATAL; /* Its header was not accepted, and the bytes would come back as they are. */
        else
            scan_member(scan, reader, entry, format->open == open_archive);
        pool_close(scope);
        if (scan->errors.count > errors && (format->open == open_compressed || stream->failure))
            status = ARCHIVE_EOF;
        if (status == ARCHIVE_EOF)
            break;
    }
    if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) {
        error_set("damaged %s data: %s", format->name,
                  archive_error_string(reader) ? archive_error_string(reader) : "bad header");
        scan_error(scan);
    }
    stream->failure = NULL; /* The reader has reported it. */
    archive_read_free(reader);
}

static void open_archive(struct scan *scan, struct stream *stream, const struct format *format)
{
    /* Text may start with cpio's digits. */
    const char *head = stream->window.data;
    if (text_equal(format->name, "cpio") && strspn(head, "0123456789abcdefABCDEF") < 70) {
        scan_plain(scan, stream, UINT64_MAX, NULL, 0);
        return;
    }
    struct archive *reader = archive_read_new();
    format->enable(reader);
    archive_read_set_option(reader, "tar", "read_concatenated_archives", "1");
    read_members(scan, stream, reader, format);
}

static void open_compressed(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct archive *reader = archive_read_new();
    format->enable(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    read_members(scan, stream, reader, format);
}

/* A lead, then two headers that give their own sizes, then a compressed cpio archive. */
static void open_rpm(struct scan *scan, struct stream *stream, const struct format *format)
{
    enum { LEAD = 96, INTRO = 16, INDEX_ENTRY = 16 };
    (void)format;
    scan_plain(scan, stream, LEAD, NULL, 0);
    for (int header = 0; header < 2; header++) {
        struct cursor intro = cursor_on(stream_fill(stream, INTRO), true);
        uint64_t magic = cursor_number(&intro, 8), size = cursor_number(&intro, 4) * INDEX_ENTRY;
        size += INTRO + cursor_number(&intro, 4);
        if (magic >> 32 != 0x8eade801 || intro.overrun)
            break;
        scan_plain(scan, stream, stream->position + (header ? size : (size + 7) / 8 * 8), NULL, 0);
    }
    const struct format *payload = format_of(stream_fill(stream, HEAD));
    if (payload && (payload->open == open_compressed || payload->open == open_archive))
        payload->open(scan, stream, payload);
    else
        stream->failure = "damaged rpm, or one whose payload is of an unknown kind";
}

static void scan_stream(struct scan *scan, struct stream *stream)
{
    const struct format *format = format_of(stream_fill(stream, HEAD));
    if (format)
        format->open(scan, stream, format);
    else
        scan_plain(scan, stream, UINT64_MAX, NULL, 0);
    if (stream->failure) {
        error_set("cannot read it: %s", stream->failure);
        scan_error(scan);
    }
    if (!scan->budget && !scan->stopped && scan->depth == 0) {
        error_set("it expands past the limit of %ju MiB; raise it with --max-size",
                  (uintmax_t)(scan->options->size_limit >> 20));
        scan_error(scan);
    }
}

void container_scan_memory(struct scan *scan, struct span bytes)
{
    if (elf_is(bytes) || bitcode_is(bytes))
        scan_binary(scan, bytes);
    else
        scan_stream(scan, &(struct stream){.memory = bytes});
}

static void scan_file(struct scan *scan, const char *path)
{
    struct stream stream = {.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    struct span head = stream.descriptor > 0 ? stream_fill(&stream, WINDOW) : span_of(""), whole;
    if (stream.descriptor < 0) {
        error_set_errno("cannot read it");
        scan_error(scan);
    } else if (stream.ended || !(elf_is(head) || bitcode_is(head)) || !file_map(path, &whole)) {
        scan_stream(scan, &stream);
    } else {
        scan_binary(scan, whole);
        file_unmap(whole);
    }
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
}
