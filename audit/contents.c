#include "audit/contents.h"

#include "audit/member.h"
#include "audit/programs/binary.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "formats/archive/firmware.h"
#include "formats/archive/opening.h"
#include "formats/bitcode.h"
#include "formats/foreign.h"
#include "formats/pyc.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALL_BINARY = 4 << 20,
    WINDOW = 1 << 17,
    MARGIN = 8192,       /* Kept on both sides of a window, so that no path is cut. */
    COST_OF_TRY = 16384, /* Charged to the budget, so that a file of magic numbers cannot take for ever. */
    COST_OF_GUESS = 1024,
};

/* Stands for bytes of no one format. */
static const struct format plain_bytes = {.name = "plain"};

static void scan_plain_until(struct scan *scan, struct stream *stream, uint64_t end);
static void scan_stream(struct scan *scan, struct stream *stream);
static void open_format(struct scan *scan, struct stream *stream, const struct format *format);

static const char *member_named(const struct scan *scan, const char *name)
{
    if (scan->member)
        return text_format("%s!%s", scan->member, name);
    return name;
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
        scan->walker.stopped = true;
    } else if (format == &plain_bytes) {
        scan_plain_until(scan, stream, UINT64_MAX);
    } else if (format) {
        open_format(scan, stream, format);
    } else {
        scan_stream(scan, stream);
    }
    scan->depth--;
    scan->member = outer;
}

/* Without a name, it is the current member. */
static void enter(struct scan *scan, const char *name, struct stream *stream)
{
    descend(scan, name, stream, NULL);
}

/* `bytes` start at `position`. Returns the position where the format ends, if one starts there. */
static uint64_t open_embedded(struct scan *scan, const struct format *format, struct span bytes,
                              uint64_t position)
{
    if (scan->walker.stopped || !walker_spend(&scan->walker, format->is_guess ? COST_OF_GUESS : COST_OF_TRY))
        return position;
    struct pool_scope *scope = pool_open();
    struct stream inner = {.memory = {bytes.data, format->extent(format, bytes)}};
    unsigned traits = scan->traits;
    scan->traits |= TRAIT_PACKED;
    if (inner.memory.size)
        descend(scan, text_format("@0x%" PRIx64, position), &inner, format);
    scan->traits = traits;
    pool_close(scope);
    return position + inner.position;
}

/* Opens a format that starts at a place in a stream's window. */
static uint64_t open_in_stream(struct scan *scan, struct stream *stream, uint64_t place)
{
    struct span head = span_from(buffer_span(&stream->window), (size_t)(place - stream->position)), rest;
    const struct format *format = magic_embedded_format(head);
    if (!format)
        return place;
    /* Most guesses are wrong, and the window shows that without holding the rest of a large member. */
    if (format->is_guess && !stream->memory.size && !format->extent(format, head))
        return place;
    if (stream_ahead(stream, place, &rest))
        return open_embedded(scan, format, rest, place);
    scan_error(scan);
    return place;
}

static bool is_kept_for_tools(const struct scan *scan)
{
    return text_among(path_extension(scan->member ? scan->member : scan->path), ".pyc .gcno");
}

/* The findings and marks from the position `from` up to `to`. In a raw image, a C string is the program's. */
static void search_window(struct scan *scan, struct span window, uint64_t start, uint64_t from, uint64_t to,
                          offsets *marks)
{
    bool is_image = memchr(window.data, '\0', smaller(window.size, MARGIN)) && !is_kept_for_tools(scan);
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

static const char *note_python_source(const void *scan, const char *name)
{
    strings_add_once(&((struct scan *)scan)->python_sources, name);
    return name;
}

/* A source's name and a constant need different cures, and only the whole file tells them apart. */
static void find_python_sources(struct scan *scan, struct stream *stream)
{
    struct span bytes;
    if (stream->position || !pyc_is(stream_fill(stream, MAGIC_HEAD)) || !stream_ahead(stream, 0, &bytes))
        return;
    if (!pyc_rename_sources(bytes, note_python_source, scan, &(struct buffer){0}))
        scan->python_sources.count = 0;
}

static void scan_plain_until(struct scan *scan, struct stream *stream, uint64_t end)
{
    uint64_t opened = 0;
    offsets marks = {0};
    scan->generator = NULL;
    find_python_sources(scan, stream);
    for (uint64_t done = stream->position; done < end && !scan->walker.stopped;) {
        struct span window = stream_fill(stream, WINDOW + 2 * MARGIN);
        bool last = stream->ended || end - stream->position <= window.size;
        if (end - stream->position < window.size)
            window.size = (size_t)(end - stream->position);
        uint64_t limit = stream->position + window.size - (last ? 0 : MARGIN);
        search_window(scan, window, stream->position, done, limit, &marks);
        vec_each(mark, &marks) {
            uint64_t place = stream->position + *mark;
            if (place < done || place >= limit)
                continue;
            if (place >= opened)
                opened = open_in_stream(scan, stream, place);
        }
        stream_consume(stream, window.size - (last ? 0 : 2 * MARGIN));
        if (last)
            break;
        if (stream->is_spilled)
            file_forget_pages(stream->memory);
        stream_skip_hole(stream);
        done = stream->position + MARGIN;
    }
    scan->python_sources = (strings){0};
    pool_free(marks.at);
}

static void refuse(struct scan *scan, struct stream *stream, const struct format *format)
{
    error_set("cannot look inside a %s file; unpack it first", format->name);
    scan_error(scan);
    /* One byte is skipped, or the same magic number would be found again. */
    stream_consume(stream, stream_fill(stream, 1).size > 0);
    scan_plain_until(scan, stream, UINT64_MAX);
}

static void scan_binary(struct scan *scan, struct span bytes, bool is_huge)
{
    foreign_slices slices = {0};
    struct stream nested = {0};
    offsets marks = {0};
    uint64_t opened = 1; /* The first byte starts this very file. */
    if (foreign_split(bytes, &slices)) {
        vec_each(slice, &slices)
            enter(scan, text_format("slice %zu", (size_t)(slice - slices.at) + 1),
                  &(struct stream){.memory = *slice, .budget = &scan->walker.budget});
        return;
    }
    if (bitcode_is(bytes))
        binary_scan_bitcode(scan, bytes, NULL);
    else
        binary_scan(scan, bytes, is_huge, &nested.memory, &marks);
    unsigned traits = scan->traits;
    scan->traits |= TRAIT_PACKED;
    if (nested.memory.size)
        enter(scan, ".gnu_debugdata", &nested);
    scan->traits = traits;
    vec_each(mark, &marks) {
        const struct format *format = NULL;
        if (*mark >= opened)
            format = magic_embedded_format(span_from(bytes, *mark));
        if (format)
            opened = open_embedded(scan, format, span_from(bytes, *mark), *mark);
        if (is_huge)
            file_forget_pages(bytes);
    }
}

/* The bytes are then mapped, and the window's copy of them is needless. */
static struct span hold_huge(struct scan *scan, struct stream *stream)
{
    struct span bytes = walker_hold(&scan->walker, stream);
    if (stream->memory.size) {
        pool_free(stream->window.data);
        stream->window = (struct buffer){0};
    }
    return bytes;
}

static void open_binary(struct scan *scan, struct stream *stream, const struct format *format)
{
    /* Large members take turns, so that memory does not grow with the number of threads. */
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    (void)format;
    bool is_large = stream_fill(stream, SMALL_BINARY + 1).size > SMALL_BINARY;
    if (is_large)
        pthread_mutex_lock(&turn);
    struct span bytes = stream_fill(stream, STREAM_LARGEST_HELD);
    if (!stream->ended)
        bytes = hold_huge(scan, stream);
    if (bytes.size && !stream->failure && scan->walker.budget)
        scan_binary(scan, bytes, stream->is_spilled);
    stream->position += bytes.size;
    pool_free(stream->window.data);
    stream->window = (struct buffer){0};
    stream->ended = true;
    if (is_large)
        pthread_mutex_unlock(&turn);
}

/* The text may have comments, so it is searched too. */
static void open_firmware(struct scan *scan, struct stream *stream, const struct format *format)
{
    firmware_runs runs = {0};
    (void)format;
    struct span bytes = walker_hold(&scan->walker, stream);
    if (!firmware_decode(bytes, &runs))
        scan_error(scan);
    vec_each(run, &runs) {
        struct pool_scope *scope = pool_open();
        enter(scan, text_format("address 0x%" PRIx64, run->address), &(struct stream){.memory = run->bytes});
        pool_close(scope);
    }
    if (firmware_is_uf2(bytes))
        stream_advance(stream, stream->position + bytes.size);
    else
        scan_plain_until(scan, stream, UINT64_MAX);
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
    static void (*const openers[PACKING_COUNT])(struct scan *, struct stream *, const struct format *) = {
        [PACKED_BINARY] = open_binary,
        [PACKED_AFTER_PREFIX] = skip_prefix,
        [PACKED_FIRMWARE] = open_firmware,
        [PACKED_OPAQUELY] = refuse,
    };
    stream_fill(stream, MAGIC_HEAD); /* The window starts here, so that it outlives inner scopes. */
    if (walker_can_open(format))
        walker_open(&scan->walker, stream, format);
    else
        openers[format->packing](scan, stream, format);
}

static void report_failure(struct scan *scan, const struct stream *stream)
{
    if (!stream->failure)
        return;
    error_set("cannot read it: %s", stream->failure);
    scan_error(scan);
}

/* One archive may follow another, as in an initramfs. */
static void scan_stream(struct scan *scan, struct stream *stream)
{
    do {
        const struct format *format = magic_format(stream_fill(stream, MAGIC_HEAD));
        if (format)
            open_format(scan, stream, format);
        else
            scan_plain_until(scan, stream, UINT64_MAX);
    } while (!stream->failure && !scan->walker.stopped && scan->walker.budget && stream_skip_zeros(stream));
    report_failure(scan, stream);
}

/* The rewriter reaches the members of a library, and one file in gzip. */
static bool rewriter_opens(const struct scan *scan, const struct format *format)
{
    return scan->depth == 0 && text_among(format->name, "ar gzip");
}

static void visit_member(struct walker *walker, const struct format *format,
                         const struct member_header *header, struct stream *contents)
{
    struct scan *scan = (struct scan *)walker;
    const char *outer = scan->member;
    unsigned traits = scan->traits;
    if (!rewriter_opens(scan, format))
        scan->traits |= TRAIT_PACKED;
    if (header->name) {
        scan->member = member_named(scan, header->name);
        scan->members++;
        parallel_show_progress("auditing", scan->member);
        member_scan_header(scan, header);
    }
    /* What was only guessed may be any part of a file, so its start says nothing about its format. */
    if (contents && format->is_guess) {
        descend(scan, NULL, contents, &plain_bytes);
        report_failure(scan, contents);
    } else if (contents) {
        enter(scan, NULL, contents);
    }
    scan->member = outer;
    scan->traits = traits;
}

static void visit_metadata(struct walker *walker, struct span bytes)
{
    scan_bytes((struct scan *)walker, bytes, &(struct finding){.holder = HELD_IN_METADATA});
}

static void visit_unlisted(struct walker *walker, uint64_t position, struct span bytes)
{
    descend((struct scan *)walker, text_format("@0x%" PRIx64, position), &(struct stream){.memory = bytes},
            &plain_bytes);
}

static void visit_damage(struct walker *walker)
{
    scan_error((struct scan *)walker);
}

static const struct visitor auditor = {visit_member, visit_metadata, visit_unlisted, visit_damage};

static void report_limit(struct scan *scan)
{
    if (scan->walker.budget || scan->walker.stopped)
        return;
    error_set("it expands past the limit of %ju MiB; raise it with --max-size",
              (uintmax_t)(scan->options->size_limit >> 20));
    scan_error(scan);
}

static bool is_binary(struct span head)
{
    if (elf_is(head) || bitcode_is(head))
        return true;
    return foreign_is(head);
}

void contents_scan_memory(struct scan *scan, struct span bytes)
{
    scan->walker.visitor = &auditor;
    if (is_binary(bytes))
        scan_binary(scan, bytes, false);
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
    int descriptor = stream.descriptor;
    scan->walker.visitor = &auditor;
    stream.has_holes = status.st_blocks < status.st_size / SECTOR;
    struct span head = stream_fill(&stream, MAGIC_HEAD);
    if (!stream.ended && is_binary(head))
        file_map_descriptor(stream.descriptor, path, &stream.memory);
    if (stream.memory.size)
        scan_binary(scan, stream.memory, false);
    else
        scan_stream(scan, &stream);
    report_limit(scan);
    if (stream.is_spilled) /* It was a pipe. */
        close(descriptor);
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

void contents_scan_entry(struct scan *scan, const struct tree_entry *entry)
{
    char target[PATH_MAX];
    ssize_t length = 0;
    if (S_ISLNK(entry->mode))
        length = readlink(entry->path, target, sizeof target);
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
