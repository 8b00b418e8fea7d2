#include "release/tools/stock.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/os/tree.h"
#include "release/tools/tools.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 17, GIB = 30 };

/* Candidates are written out first and hashed afterwards, by all processors. */
struct intake {
    struct stock *stock;
    strings candidates;
    uint64_t pending, expanded; /* Bytes. */
    bool is_inside;             /* A package. */
};

bool stock_open(struct stock *stock, const char *directory, const release_files *tools)
{
    uint64_t total = 0;
    *stock = (struct stock){directory, tools, .has = pool_alloc(tools->count, sizeof *stock->has)};
    vec_each(tool, tools) {
        if (tool->size > STOCK_LARGEST - total)
            return fail("the record's tools are larger than the limit of %d GiB",
                        (int)(STOCK_LARGEST >> GIB));
        total += tool->size;
        table_put(&stock->by_digest, hash_bytes(span_of(tool->sha256)), (uint64_t)(tool - tools->at) + 1);
    }
    return file_make_directories(directory);
}

static _Atomic bool *flag_of(const struct stock *stock, const char *digest)
{
    uint64_t number = table_get(&stock->by_digest, hash_bytes(span_of(digest)));
    return number && text_equal(stock->tools->at[number - 1].sha256, digest) ? &stock->has[number - 1] : NULL;
}

const char *stock_path(const struct stock *stock, const struct release_file *tool)
{
    _Atomic bool *flag = flag_of(stock, tool->sha256);
    return flag && *flag ? path_join(stock->directory, tool->sha256) : NULL;
}

/* Only a file of a size that is still wanted is worth reading. */
static bool take_count(struct stock *stock)
{
    stock->count = 0;
    stock->by_size = (struct table){0};
    vec_each(tool, stock->tools) {
        if (stock_path(stock, tool))
            stock->count++;
        else
            table_put(&stock->by_size, tool->size, 1);
    }
    errno = stock->failure;
    return (!errno || fail_errno("%s", stock->directory)) && (!process_interrupted() || fail("interrupted"));
}

/* It is the copy that is hashed, so that nothing can change between the check and the use. */
static void admit(struct stock *stock, const char *candidate)
{
    const char *digest = text_or(checksum_of_file(CHECKSUM_SHA256, candidate), "");
    _Atomic bool *flag = flag_of(stock, digest);
    if (flag && rename(candidate, path_join(stock->directory, digest)) == 0)
        *flag = true;
    else
        unlink(candidate);
}

static int create(struct stock *stock, const char *candidate)
{
    int file = open(candidate, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        stock->failure = errno;
    return file;
}

static void take_file(void *context, size_t index, struct report *report)
{
    struct intake *intake = context;
    const char *candidate = text_format("%s/file-%zu", intake->stock->directory, index);
    struct stat status;
    (void)report;
    if (process_interrupted() || stat(intake->candidates.at[index], &status) != 0 ||
        !S_ISREG(status.st_mode) || !table_get(&intake->stock->by_size, (uint64_t)status.st_size))
        return;
    int from = open(intake->candidates.at[index], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int to = from < 0 ? -1 : create(intake->stock, candidate);
    if (to >= 0 && !file_copy_descriptor(from, to) && errno == ENOSPC)
        intake->stock->failure = errno;
    close(from);
    close(to);
    admit(intake->stock, candidate);
}

static bool take_files(struct stock *stock, strings paths)
{
    struct intake intake = {stock, .candidates = paths};
    take_count(stock);
    parallel_run(&(struct parallel){take_file, &intake, paths.count, .label = "finding the tools"});
    return take_count(stock);
}

bool stock_take_from_machine(struct stock *stock)
{
    strings paths = {0};
    vec_each(tool, stock->tools)
        if (!path_inside(tool->name, "/proc") && !path_inside(tool->name, "/sys"))
            vec_push(&paths, tools_path_here(tool->name));
    return take_files(stock, paths);
}

static void admit_one(void *context, size_t index, struct report *report)
{
    struct intake *intake = context;
    (void)report;
    admit(intake->stock, intake->candidates.at[index]);
}

static bool admit_pending(struct intake *intake)
{
    parallel_run(
        &(struct parallel){admit_one, intake, intake->candidates.count, .label = "hashing the tools"});
    intake->candidates.count = 0;
    intake->pending = 0;
    return take_count(intake->stock);
}

static bool write_member(struct intake *intake, struct archive *archive, uint64_t size)
{
    enum { MOST_PENDING = 1 << 30, MOST_FILES = 50000 };
    static char chunk[CHUNK];
    const char *candidate = text_format("%s/member-%zu", intake->stock->directory, intake->candidates.count);
    int file = create(intake->stock, candidate);
    bool done = file >= 0;
    vec_push(&intake->candidates, candidate);
    intake->pending += size;
    for (ssize_t got;
         done && size && (got = archive_read_data(archive, chunk, smaller(sizeof chunk, (size_t)size)));
         size -= (uint64_t)got)
        done = got < 0 ? fail("%s", archive_error_string(archive))
                       : file_write_descriptor(file, (struct span){chunk, (size_t)got});
    close(file);
    return done && ((intake->pending < MOST_PENDING && intake->candidates.count < MOST_FILES) ||
                    admit_pending(intake));
}

static struct archive *new_reader(void)
{
    static int (*const abilities[])(struct archive *) = {
        archive_read_support_format_tar,   archive_read_support_format_ar,
        archive_read_support_format_cpio,  archive_read_support_filter_gzip,
        archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd,  archive_read_support_filter_rpm,
        archive_read_support_filter_lzma};
    struct archive *archive = archive_read_new();
    for (size_t i = 0; i < COUNT(abilities); i++)
        abilities[i](archive);
    return archive;
}

static la_ssize_t read_outer(struct archive *inner, void *outer, const void **block)
{
    static char chunk[CHUNK];
    (void)inner;
    *block = chunk;
    return archive_read_data(outer, chunk, sizeof chunk);
}

static bool take_members(struct intake *intake, struct archive *archive);

/* A .deb is an ar archive, whose member data.tar holds the files. */
static bool take_inner(struct intake *intake, struct archive *outer)
{
    struct archive *inner = new_reader();
    bool done = archive_read_open(inner, outer, NULL, read_outer, NULL) == ARCHIVE_OK
                    ? take_members(intake, inner)
                    : fail("%s", archive_error_string(inner));
    archive_read_free(inner);
    return done;
}

static bool take_members(struct intake *intake, struct archive *archive)
{
    struct archive_entry *entry;
    int result;
    while ((result = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || result == ARCHIVE_WARN) {
        const char *name = text_or(archive_entry_pathname(entry), "");
        uint64_t size = (uint64_t)archive_entry_size(entry);
        bool is_package = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR;
        parallel_show_progress("unpacking", name);
        if (size > STOCK_LARGEST || (intake->expanded += size + CHUNK / 256) > STOCK_LARGEST)
            return fail("it expands past the limit of %d GiB", (int)(STOCK_LARGEST >> GIB));
        if (process_interrupted())
            return fail("interrupted");
        if (is_package && text_after(name, "data.tar") && !intake->is_inside) {
            intake->is_inside = true;
            return take_inner(intake, archive);
        }
        if (archive_entry_filetype(entry) == AE_IFREG && table_get(&intake->stock->by_size, size) &&
            !write_member(intake, archive, size))
            return false;
    }
    return result == ARCHIVE_EOF || fail("%s", text_or(archive_error_string(archive), "it is damaged"));
}

static bool take_archive(struct stock *stock, const char *path)
{
    struct intake intake = {.stock = stock};
    struct archive *archive = new_reader();
    bool done = archive_read_open_filename(archive, path, CHUNK) == ARCHIVE_OK
                    ? take_members(&intake, archive)
                    : fail("%s", archive_error_string(archive));
    parallel_end_progress();
    archive_read_free(archive);
    return (done || fail_in("%s", path)) && admit_pending(&intake);
}

bool stock_take_from(struct stock *stock, const char *source)
{
    tree entries = {0};
    strings files = {0};
    if (!path_exists(source))
        return fail_errno("%s", source);
    take_count(stock);
    if (stock->count == stock->tools->count)
        return true;
    if (!path_is_directory(source))
        return take_archive(stock, source);
    tree_add(&entries, source);
    vec_each(entry, &entries) {
        if (S_ISREG(entry->mode))
            vec_push(&files, entry->path);
        if (S_ISREG(entry->mode) && text_among(path_extension(entry->path), ".deb .rpm") &&
            !take_archive(stock, entry->path))
            return false;
    }
    return take_files(stock, files);
}
