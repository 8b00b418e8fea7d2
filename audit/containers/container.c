#include "audit/containers/container.h"

#include "audit/binary.h"
#include "audit/containers/openers.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "formats/bitcode.h"
#include "formats/compress.h"
#include "formats/firmware.h"
#include "formats/foreign.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALL_BINARY = 4 << 20,
    WINDOW = 1 << 17,
    MARGIN = 8192,      /* Kept on both sides of a window, so that no path is cut. */
    COST_OF_TRY = 16384 /* Charged to the budget, so that a file of magic numbers cannot take for ever. */
};

static void scan_stream(struct scan *scan, struct stream *stream);
static void open_format(struct scan *scan, struct stream *stream, const struct format *format);

static const char *member_named(const struct scan *scan, const char *name)
{
    return scan->member ? text_format("%s!%s", scan->member, name) : name;
}

/* As in calc-1.0/home/ada/calc/x. A root of one component, such as /src, is any project's folder there. */
static void scan_below_top_folder(struct scan *scan, const char *name)
{
    const char *below = strchr(name + 1, '/');
    vec_each(root, &scan->options->roots)
        if (below && strrchr(*root, '/') != *root && path_inside(below, *root)) {
            scan_bytes(scan, span_of(below), &(struct finding){.holder = HELD_IN_MEMBER_NAME});
            return;
        }
}

const char *container_begin_member(struct scan *scan, const char *name)
{
    const char *outer = scan->member;
    scan->member = member_named(scan, name);
    scan->members++;
    /* A tree that was installed under the build directory gives names without the first slash. */
    if (name[0] != '/')
        name = text_format("/%s", name + (text_after(name, "./") ? 2 : 0));
    scan_bytes(scan, span_of(name), &(struct finding){.holder = HELD_IN_MEMBER_NAME});
    scan_below_top_folder(scan, name);
    return outer;
}

/* Without a format, the whole stream is read. */
static void descend(struct scan *scan, const char *name, struct stream *stream, const struct format *format)
{
    const char *outer = scan->member;
    if (name)
        scan->member = member_named(scan, name);
    if (++scan->depth > DEEPEST_NESTING) {
        error_set("nested deeper than the limit of %d levels", DEEPEST_NESTING);
        scan_error(scan);
        scan->stopped = true;
    } else if (format) {
        open_format(scan, stream, format);
    } else {
        scan_stream(scan, stream);
    }
    scan->depth--;
    scan->member = outer;
}

void container_enter(struct scan *scan, const char *name, struct stream *stream)
{
    descend(scan, name, stream, NULL);
}

static void report_too_large(struct scan *scan, const struct format *format)
{
    error_set("%s data of over %d MiB cannot be read inside another file; unpack that first", format->name,
              STREAM_LARGEST_HELD >> 20);
    scan_error(scan);
}

struct span container_hold(struct scan *scan, struct stream *stream, const struct format *format)
{
    bool is_all;
    struct span bytes = stream_ahead(stream, stream->position, &is_all);
    if (is_all)
        return bytes;
    report_too_large(scan, format);
    stream_consume(stream, stream->window.size);
    stream->ended = true;
    return span_of("");
}

/* `bytes` start at `position`. Returns the position where the format ends, if one starts there. */
static uint64_t open_embedded(struct scan *scan, const struct format *format, struct span bytes,
                              uint64_t position)
{
    if (scan->stopped || !scan_spend(scan, COST_OF_TRY))
        return position;
    struct pool_scope *scope = pool_open();
    struct stream inner = {.memory = {bytes.data, format->extent(format, bytes)}};
    if (inner.memory.size)
        descend(scan, text_format("@0x%" PRIx64, position), &inner, format);
    pool_close(scope);
    return position + inner.position;
}

static bool is_kept_for_tools(const struct scan *scan)
{
    return text_among(path_extension(scan->member ? scan->member : scan->path), ".pyc .gcno");
}

/* The findings and marks from the position `from` up to `to`. In a raw image, a C string is the program's. */
static void search_window(struct scan *scan, struct span window, uint64_t start, uint64_t from, uint64_t to,
                          offsets *marks)
{
    bool is_image =
        memchr(window.data, '\0', window.size < MARGIN ? window.size : MARGIN) && !is_kept_for_tools(scan);
    struct finding model = {.offset = start, .holder = is_image ? HELD_IN_LOADED_DATA : HELD_IN_FILE};
    findings found = {0};
    vec_push(marks, 0); /* It starts here, so that it outlives the scope. */
    marks->count = 0;
    struct pool_scope *scope = pool_open();
    scan_find(scan, scan->options->search, window, &model, &found, marks);
    if (found.count && !start)
        scan->generator = cause_generator(window);
    vec_each(finding, &found) {
        uint64_t place = finding->offset + (uint64_t)(finding->path - finding->text);
        size_t end = (size_t)(finding->offset - start) + strlen(finding->text);
        if (finding->spelling != SPELLED_IN_PIECES && (end >= window.size || window.data[end]))
            finding->holder = HELD_IN_FILE;
        finding->generator = scan->generator;
        if (place >= from && place < to)
            scan_record(scan, finding);
    }
    pool_close(scope);
}

/* `copy`, if given, receives the bytes from the position `copy_from`. */
static void scan_plain(struct scan *scan, struct stream *stream, uint64_t end, struct buffer *copy,
                       uint64_t copy_from)
{
    uint64_t opened = copy ? 1 : 0; /* A huge binary must not find itself. */
    offsets marks = {0};
    scan->generator = NULL;
    for (uint64_t done = stream->position; done < end && !scan->stopped;) {
        struct span window = stream_fill(stream, WINDOW + 2 * MARGIN);
        bool last = stream->ended || end - stream->position <= window.size;
        if (end - stream->position < window.size)
            window.size = (size_t)(end - stream->position);
        uint64_t limit = stream->position + window.size - (last ? 0 : MARGIN);
        if (copy && limit > copy_from && copy->size < (size_t)WINDOW * 32) {
            uint64_t start = done > copy_from ? done : copy_from;
            buffer_add(copy, window.data + (start - stream->position), (size_t)(limit - start));
        }
        search_window(scan, window, stream->position, done, limit, &marks);
        vec_each(mark, &marks) {
            uint64_t place = stream->position + *mark;
            if (place < done || place >= limit || place < opened)
                continue;
            const struct format *format =
                magic_embedded_format(span_from(buffer_span(&stream->window), *mark));
            if (format)
                opened = open_embedded(scan, format, stream_ahead(stream, place, &(bool){0}), place);
        }
        stream_consume(stream, window.size - (last ? 0 : 2 * MARGIN));
        if (last)
            break;
        stream_skip_hole(stream);
        done = stream->position + MARGIN;
    }
    pool_free(marks.at);
}

static void scan_plain_until(struct scan *scan, struct stream *stream, uint64_t end)
{
    scan_plain(scan, stream, end, NULL, 0);
}

void container_search(struct scan *scan, const char *name, struct span bytes)
{
    const char *outer = scan->member;
    scan->member = member_named(scan, name);
    scan_plain_until(scan, &(struct stream){.memory = bytes}, UINT64_MAX);
    scan->member = outer;
}

static void refuse(struct scan *scan, struct stream *stream, const struct format *format)
{
    error_set("cannot look inside a %s file; unpack it first", format->name);
    scan_error(scan);
    /* Its own magic must not be met again. */
    stream_consume(stream, stream_fill(stream, 1).size > 0);
    scan_plain_until(scan, stream, UINT64_MAX);
}

/* Its bytes can still be searched as they pass. The section headers, at the end, say whether that saw
 * everything. */
static void scan_huge_binary(struct scan *scan, struct stream *stream)
{
    struct elf elf = {0};
    struct buffer headers = {0};
    buffer_extend(&headers, 0);
    bool is_bitcode = bitcode_is(buffer_span(&stream->window));
    if (elf_is(buffer_span(&stream->window)))
        elf_open(&elf, (struct span){stream->window.data, sizeof(Elf64_Ehdr)});
    scan_plain(scan, stream, UINT64_MAX, &headers, elf.sections_at);
    bool complete = !is_bitcode;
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
              STREAM_LARGEST_HELD >> 20);
    scan_error(scan);
}

static void scan_binary(struct scan *scan, struct span bytes)
{
    foreign_slices slices = {0};
    struct stream nested = {0};
    offsets marks = {0};
    uint64_t opened = 1; /* The first byte starts this very file. */
    if (foreign_split(bytes, &slices)) {
        vec_each(slice, &slices)
            container_enter(scan, text_format("slice %zu", (size_t)(slice - slices.at) + 1),
                            &(struct stream){.memory = *slice, .budget = &scan->budget});
        return;
    }
    if (bitcode_is(bytes))
        binary_scan_bitcode(scan, bytes, NULL);
    else
        binary_scan(scan, bytes, &nested.memory, &marks);
    if (nested.memory.size)
        container_enter(scan, ".gnu_debugdata", &nested);
    vec_each(mark, &marks) {
        const struct format *format = *mark < opened ? NULL : magic_embedded_format(span_from(bytes, *mark));
        if (format)
            opened = open_embedded(scan, format, span_from(bytes, *mark), *mark);
    }
}

static void open_binary(struct scan *scan, struct stream *stream, const struct format *format)
{
    /* Large members take turns, so that memory does not grow with the number of threads. */
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    (void)format;
    bool is_large = stream_fill(stream, SMALL_BINARY + 1).size > SMALL_BINARY;
    if (is_large)
        pthread_mutex_lock(&turn);
    struct span bytes = stream_fill(stream, STREAM_LARGEST_HELD + 1);
    if (bytes.size > STREAM_LARGEST_HELD)
        scan_huge_binary(scan, stream);
    else if (!stream->failure && scan->budget)
        scan_binary(scan, bytes);
    pool_free(stream->window.data);
    stream->window = (struct buffer){0};
    if (is_large)
        pthread_mutex_unlock(&turn);
}

/* The text may have comments, so it is searched too. */
static void open_firmware(struct scan *scan, struct stream *stream, const struct format *format)
{
    firmware_runs runs = {0};
    struct span bytes = container_hold(scan, stream, format);
    if (!firmware_decode(bytes, &runs))
        scan_error(scan);
    vec_each(run, &runs) {
        struct pool_scope *scope = pool_open();
        container_enter(scan, text_format("address 0x%" PRIx64, run->address),
                        &(struct stream){.memory = run->bytes});
        pool_close(scope);
    }
    if (firmware_is_uf2(bytes))
        stream_advance(stream, stream->position + bytes.size);
    else
        scan_plain_until(scan, stream, UINT64_MAX);
}

static void open_uimage(struct scan *scan, struct stream *stream, const struct format *format)
{
    enum { HEADER = 64, SIZE_AT = 12, CHECKSUM_AT = 24 };
    bool is_all;
    struct cursor image = cursor_on(stream_ahead(stream, stream->position, &is_all), true);
    struct cursor size = cursor_at(image, SIZE_AT), checksum = cursor_at(image, CHECKSUM_AT);
    cursor_skip(&image, HEADER);
    struct span data = cursor_rest(cursor_take(&image, cursor_number(&size, 4)));
    if (is_all && compress_crc32(&data, 1) != cursor_number(&checksum, 4)) {
        error_set("damaged %s data: a bad checksum", format->name);
        scan_error(scan);
    }
    scan_plain_until(scan, stream, UINT64_MAX);
}

static void open_skippable_frame(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct cursor header = cursor_at(cursor_on(stream_fill(stream, 8), false), 4);
    (void)format;
    scan_plain_until(scan, stream, stream->position + 8 + cursor_number(&header, 4));
}

/* A lead, then two headers that give their own sizes, then a compressed cpio archive. */
static void open_rpm(struct scan *scan, struct stream *stream, const struct format *format)
{
    enum { LEAD = 96, INTRO = 16, INDEX_ENTRY = 16 };
    (void)format;
    scan_plain_until(scan, stream, stream->position + LEAD);
    for (int header = 0; header < 2; header++) {
        struct cursor intro = cursor_on(stream_fill(stream, INTRO), true);
        uint64_t magic = cursor_number(&intro, 8), size = cursor_number(&intro, 4) * INDEX_ENTRY;
        size += INTRO + cursor_number(&intro, 4);
        if (magic >> 32 != 0x8eade801 || intro.overrun)
            break;
        scan_plain_until(scan, stream, stream->position + (header ? size : (size + 7) / 8 * 8));
    }
    const struct format *payload = magic_format(stream_fill(stream, MAGIC_HEAD));
    if (!payload || (!payload->enable && !payload->decoder))
        stream->failure = "damaged rpm, or one whose payload is of an unknown kind";
}

/* A Java module, or a zip file that a script starts. */
static void skip_prefix(struct scan *scan, struct stream *stream, const struct format *format)
{
    struct span head = stream_fill(stream, WINDOW);
    const char *zip = span_find(head, "PK\3\4");
    (void)format;
    scan_plain_until(scan, stream,
                     zip && (zip[-1] == '\n' || !zip[-1]) ? stream->position + (uint64_t)(zip - head.data)
                                                          : UINT64_MAX);
}

static void open_format(struct scan *scan, struct stream *stream, const struct format *format)
{
    static opener *const openers[] = {[PACKED_BINARY] = open_binary,
                                      [PACKED_ARCHIVE] = archives_open,
                                      [PACKED_INDEXED_ARCHIVE] = archives_open_indexed,
                                      [PACKED_FILTER] = archives_open,
                                      [PACKED_STREAM] = compressed_open,
                                      [PACKED_SKIPPABLE] = open_skippable_frame,
                                      [PACKED_RPM] = open_rpm,
                                      [PACKED_AFTER_PREFIX] = skip_prefix,
                                      [PACKED_SQUASHFS] = squashfs_open,
                                      [PACKED_FIRMWARE] = open_firmware,
                                      [PACKED_UIMAGE] = open_uimage,
                                      [PACKED_OPAQUELY] = refuse};
    stream_fill(stream,
                MAGIC_HEAD); /* The window starts here, so that it outlives the scope of each member. */
    openers[format->packing](scan, stream, format);
}

/* One archive may follow another, as in an initramfs. */
static bool skip_padding(struct stream *stream)
{
    for (struct span window; (window = stream_fill(stream, MAGIC_HEAD)).size && !window.data[0];) {
        size_t zeros = 0;
        for (window = stream_fill(stream, WINDOW); zeros < window.size && !window.data[zeros];)
            zeros++;
        stream_consume(stream, zeros);
        stream_skip_hole(stream);
    }
    return stream->window.size > 0;
}

static void scan_stream(struct scan *scan, struct stream *stream)
{
    do {
        const struct format *format = magic_format(stream_fill(stream, MAGIC_HEAD));
        if (format)
            open_format(scan, stream, format);
        else
            scan_plain_until(scan, stream, UINT64_MAX);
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

static bool is_binary(struct span head)
{
    return elf_is(head) || bitcode_is(head) || foreign_is(head);
}

void container_scan_memory(struct scan *scan, struct span bytes)
{
    if (is_binary(bytes))
        scan_binary(scan, bytes);
    else
        scan_stream(scan, &(struct stream){.memory = bytes});
    report_limit(scan);
}

static void scan_file(struct scan *scan, const char *path)
{
    enum { SECTOR = 512 };
    struct stream stream = {.is_file = true, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    if (stream.descriptor < 0 || fstat(stream.descriptor, &status) != 0) {
        error_set_errno("cannot read it");
        scan_error(scan);
        return;
    }
    stream.has_holes = status.st_blocks < status.st_size / SECTOR;
    struct span head = stream_fill(&stream, MAGIC_HEAD);
    if (!stream.ended && is_binary(head))
        file_map_descriptor(stream.descriptor, path, &stream.memory);
    if (stream.memory.size)
        scan_binary(scan, stream.memory);
    else
        scan_stream(scan, &stream);
    report_limit(scan);
    file_unmap(stream.memory);
    close(stream.descriptor);
}

/* A tree that was installed with the root as its prefix. The highest such directory stands for all in it. */
static void scan_own_name(struct scan *scan, const char *name)
{
    findings found = {0};
    struct finding model = {.holder = HELD_IN_FILE_NAME};
    size_t last = (size_t)(path_base(name) - name);
    scan_find(scan, scan->options->search, span_of(name), &model, &found, NULL);
    vec_each(finding, &found)
        if (finding->offset + (size_t)(finding->path - finding->text) + finding->length > last)
            scan_record(scan, finding);
}

void container_scan_entry(struct scan *scan, const struct tree_entry *entry)
{
    char target[PATH_MAX];
    ssize_t length = S_ISLNK(entry->mode) ? readlink(entry->path, target, sizeof target) : 0;
    if (entry->inside && !entry->named)
        scan_own_name(scan, entry->path + entry->inside);
    if (entry->error && !path_exists(entry->path)) {
        scan_add_firm_error(scan, entry->error);
    } else if (entry->error) {
        scan_add_error(scan, entry->error);
    } else if (length > 0) {
        scan_bytes(scan, (struct span){target, (size_t)length},
                   &(struct finding){.holder = HELD_IN_LINK_TARGET});
    } else if (S_ISREG(entry->mode) || (entry->named && S_ISFIFO(entry->mode))) {
        scan_file(scan, entry->path);
    } else if (entry->named && !S_ISDIR(entry->mode)) {
        error_set("a device or socket, which is not read");
        scan_error(scan);
    }
}
