#include "release/tools/pack.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "machine/values.h"
#include "release/tools/layout.h"
#include "release/tools/tools.h"

#include <archive.h>
#include <archive_entry.h>

static const struct compression {
    const char *endings;
    int (*add_filter)(struct archive *archive);
    const char *options;
} compressions[] = {
    {".tar", archive_write_add_filter_none, ""},
    {".zst .tzst", archive_write_add_filter_zstd, ""},
    {".gz .tgz", archive_write_add_filter_gzip, "gzip:!timestamp"},
    {".xz .txz", archive_write_add_filter_xz, ""},
};

static const struct compression *compression_of(const char *name)
{
    for (size_t i = 0; i < COUNT(compressions); i++)
        if (text_among(path_extension(name), compressions[i].endings))
            return &compressions[i];
    return NULL;
}

bool pack_check_name(const char *name)
{
    return compression_of(name) ||
           fail("--tools %s: expected a name that ends in .tar, .tar.zst, .tar.gz or .tar.xz", name);
}

static bool add_member(struct archive *archive, const struct layout_entry *member, time_t epoch,
                       struct span contents)
{
    struct archive_entry *entry = archive_entry_new();
    int64_t owner = path_inside(member->name, PINNED_HOME) ? PINNED_ID : 0;
    archive_entry_copy_pathname(entry, member->name + 1);
    archive_entry_copy_symlink(entry, member->target);
    archive_entry_set_mode(entry, member->mode);
    archive_entry_set_uid(entry, owner);
    archive_entry_set_gid(entry, owner);
    archive_entry_set_mtime(entry, epoch, 0);
    archive_entry_set_size(entry, (int64_t)contents.size);
    bool done = archive_write_header(archive, entry) >= ARCHIVE_WARN &&
                (!contents.size ||
                 archive_write_data(archive, contents.data, contents.size) == (ssize_t)contents.size);
    archive_entry_free(entry);
    return done || fail("%s", archive_error_string(archive));
}

static bool add_all(struct archive *archive, const struct release *release)
{
    layout members = layout_of(&release->tools, true);
    vec_each(member, &members) {
        struct span contents = {0};
        parallel_show_progress("packing", member->name);
        bool done = (!member->tool || file_map(tools_path_here(member->name), &contents)) &&
                    add_member(archive, member, (time_t)release->epoch, contents);
        file_unmap(contents);
        if (!done || process_interrupted())
            return false;
    }
    return archive_write_close(archive) == ARCHIVE_OK || fail("%s", archive_error_string(archive));
}

bool pack_tools(const struct release *release, const char *name, int descriptor)
{
    const struct compression *compression = compression_of(name);
    struct archive *archive = archive_write_new();
    archive_write_set_format_gnutar(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    bool is_open = compression->add_filter(archive) == ARCHIVE_OK &&
                   archive_write_set_options(archive, compression->options) == ARCHIVE_OK &&
                   archive_write_open_fd(archive, descriptor) == ARCHIVE_OK;
    bool done = is_open ? add_all(archive, release) : fail("%s", archive_error_string(archive));
    parallel_end_progress();
    archive_write_free(archive);
    return done || fail_in("%s", name);
}
