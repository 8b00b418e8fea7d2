#include "machine/source/duplicate.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/os/replace.h"
#include "common/project/checkout.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link into the original leads into the copy, by whatever way it went; one that leaves it still arrives. */
static const char *moved_target(const char *link, const char *target, const map *moved)
{
    const char *physical = path_physical(link), *plain = path_normal(path_join(path_directory(link), target));
    if (!physical)
        return map_path(moved, target);
    if (target[0] != '/' && map_find(moved, span_of(plain)) && path_same_file(plain, physical))
        return map_path(moved, target);
    if (target[0] != '/' || map_find(moved, span_of(physical)))
        return map_path(moved, physical);
    return target;
}

static bool copy_file(const char *path, const char *copy, bool keeps_attributes)
{
    int from = open(path, O_RDONLY | O_CLOEXEC), to = -1;
    if (from >= 0)
        to = open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    bool done = to >= 0 && file_copy_descriptor(from, to);
    if (!done)
        error_set_errno("%s", from < 0 ? path : copy);
    if (done && keeps_attributes)
        replace_copy_attributes(path, to);
    close(from);
    close(to);
    return done;
}

static mode_t mode_of_copy(const struct duplication *how, mode_t mode)
{
    if (how->even_date)
        return S_ISDIR(mode) || mode & S_IXUSR ? 0755 : 0644;
    if (mode & S_IWUSR)
        mode ^= how->flipped_mode;
    return S_ISDIR(mode) ? (mode & ALLPERMS) | S_IRWXU : mode & ALLPERMS;
}

static bool copy_entry(const struct duplication *how, const struct tree_entry *entry, const char *copy)
{
    if (entry->error)
        return fail("%s", entry->error);
    if (S_ISLNK(entry->mode)) {
        const char *target = path_link_target(entry->path);
        if (target && how->moved)
            target = moved_target(entry->path, target, how->moved);
        return (target && symlink(target, copy) == 0) || fail_errno("%s", entry->path);
    }
    if (!S_ISDIR(entry->mode) && !S_ISREG(entry->mode))
        return true;
    if (S_ISDIR(entry->mode) ? !file_make_directories(copy) : !copy_file(entry->path, copy, !how->even_date))
        return false;
    return chmod(copy, mode_of_copy(how, entry->mode)) == 0 || fail_errno("%s", copy);
}

static const char *copy_of(const struct duplication *how, const struct tree_entry *entry)
{
    return path_normal(path_join(how->to, path_relative(entry->path, how->from)));
}

/* Dates keep their order, because make would otherwise regenerate files that the source ships. */
static void copy_dates(const struct duplication *how, const struct tree_entry *entry)
{
    struct timespec times[2] = {entry->times[0], entry->times[1]};
    times[1].tv_sec += how->date_shift;
    if (how->even_date)
        times[0] = times[1] = (struct timespec){*how->even_date, 0};
    utimensat(AT_FDCWD, copy_of(how, entry), times, AT_SYMLINK_NOFOLLOW);
}

bool duplicate_entries(const struct duplication *how, const tree *entries)
{
    struct table first_names = {0};
    vec_each(entry, entries) {
        const uint64_t identity[] = {entry->device, entry->inode};
        uint64_t key = hash_bytes((struct span){(const char *)identity, sizeof identity});
        uint64_t first = table_get(&first_names, key);
        const char *copy = copy_of(how, entry);
        if (process_interrupted())
            return fail("interrupted");
        if (first && link(copy_of(how, &entries->at[first - 1]), copy) != 0)
            return fail_errno("%s", copy);
        if (!first && !copy_entry(how, entry, copy))
            return false;
        if (!first && S_ISREG(entry->mode) && entry->links > 1 && !how->even_date)
            table_put(&first_names, key, (uint64_t)(entry - entries->at) + 1);
    }
    /* Last, since each new entry moves its directory's date. */
    vec_each(entry, entries)
        copy_dates(how, entry);
    return true;
}

/* In a worktree or a submodule, .git is a file that names a directory elsewhere, with the index in it. */
static bool copy_git_directory(const struct duplication *how)
{
    const char *copy = path_join(how->to, ".git");
    const char *directory = path_physical(text_or(checkout_git_directory(how->from), ""));
    struct buffer text = {0};
    tree entries = {0};
    if (!directory || path_is_directory(copy) || unlink(copy) != 0)
        return true;
    tree_add(&entries, directory);
    if (!duplicate_entries(&(struct duplication){directory, copy, .moved = NULL}, &entries))
        return false;
    if (file_read(path_join(copy, "commondir"), &text))
        return file_write(path_join(copy, "commondir"), span_of(path_join(directory, buffer_string(&text))));
    file_read(path_join(copy, "config"), &text);
    buffer_text(&text, "\n[core]\n\tworktree = ..\n");
    return file_write(path_join(copy, "config"), buffer_span(&text));
}

/* git remembers each file's inode, and its plumbing takes a file with another for one that was edited. */
static void refresh_git_index(const char *top)
{
    struct command command = {
        .words = strings_split(
            "git --git-dir=.git --work-tree=. -c core.fsmonitor=false update-index -q --refresh", " "),
        .environment = strings_split("GIT_INDEX_FILE", " "),
        .directory = top};
    if (path_is_directory(path_join(top, ".git")))
        process_gather(&command, &(struct buffer){0}, &(int){0});
}

bool duplicate_checkout(const struct duplication *how, const tree *entries)
{
    if (!duplicate_entries(how, entries) || !copy_git_directory(how))
        return false;
    vec_each(entry, entries) {
        if (text_equal(path_base(entry->path), ".git"))
            refresh_git_index(path_directory(copy_of(how, entry)));
    }
    if (entries->count)
        copy_dates(how, &entries->at[0]);
    return true;
}
