#include "verify/copy.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DATE_SHIFT = ((400 * 24 + 5) * 60 + 7) * 60 + 11 };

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

static bool copy_file(const char *path, const char *copy)
{
    struct span contents;
    if (!file_map(path, &contents))
        return false;
    bool done = file_write(copy, contents);
    file_unmap(contents);
    return done;
}

/* Dates keep their order, because make would otherwise regenerate files that the source ships. */
static void copy_dates(const struct tree_entry *entry, const char *copy, aspect_set varied)
{
    struct timespec times[2] = {entry->times[0], entry->times[1]};
    if (aspects_have(varied, ASPECT_DATES))
        times[1].tv_sec -= DATE_SHIFT;
    utimensat(AT_FDCWD, copy, times, AT_SYMLINK_NOFOLLOW);
}

static bool copy_entry(const struct tree_entry *entry, const char *copy, const map *moved, aspect_set varied)
{
    mode_t mode = entry->mode & 0777;
    char target[PATH_MAX] = "";
    if (aspects_have(varied, ASPECT_UMASK) && mode & S_IWUSR)
        mode ^= VARIED_PERMISSION;
    if (S_ISDIR(entry->mode)) {
        if (!file_make_directories(copy))
            return false;
        if (chmod(copy, mode | S_IRWXU | (entry->mode & 07000)) != 0)
            return fail_errno("%s", copy);
        return true;
    }
    if (S_ISLNK(entry->mode)) {
        if (readlink(entry->path, target, sizeof target - 1) < 0)
            return fail_errno("%s", entry->path);
        if (symlink(moved_target(entry->path, target, moved), copy) != 0)
            return fail_errno("%s", entry->path);
    } else if (S_ISREG(entry->mode)) {
        if (!copy_file(entry->path, copy))
            return false;
        if (chmod(copy, mode) != 0)
            return fail_errno("%s", copy);
    }
    copy_dates(entry, copy, varied);
    return true;
}

/* In a worktree or a submodule, .git is a file that names a directory elsewhere, with the index in it. */
static bool copy_git_directory(const char *root, const char *place)
{
    const char *line = text_after(file_head(path_join(root, ".git"), PATH_MAX).data, "gitdir: "),
               *copy = path_join(place, ".git");
    const char *directory = NULL;
    if (line)
        directory = path_physical(path_join(root, text_copy(line, strcspn(line, "\r\n"))));
    if (!directory)
        return true;
    if (unlink(copy) != 0)
        return true;
    tree entries = {0};
    tree_add(&entries, directory);
    vec_each(entry, &entries)
        if (!copy_entry(entry, path_join(copy, path_inside(entry->path, directory)), &(map){0}, 0))
            return false;
    struct buffer text = {0};
    if (file_read(path_join(copy, "commondir"), &text))
        return file_write(path_join(copy, "commondir"), span_of(path_join(directory, buffer_string(&text))));
    file_read(path_join(copy, "config"), &text);
    buffer_text(&text, "\n[core]\n\tworktree = ..\n");
    return file_write(path_join(copy, "config"), buffer_span(&text));
}

struct step {
    const struct tree_entry *entry;
    const char *name; /* Relative to the root. */
    size_t depth;
    int64_t rank;
};

static void rank_listing(const char *stored, const char *name, struct table *ranks)
{
    DIR *directory = opendir(path_join(stored, name));
    if (!directory)
        return;
    uint64_t rank = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_among(entry->d_name, ". .."))
            table_put(ranks, hash_bytes(span_of(path_normal(path_join(name, entry->d_name)))), ++rank);
    closedir(directory);
}

static int by_depth_and_rank(const void *a, const void *b)
{
    const struct step *first = a, *second = b;
    if (first->depth != second->depth)
        return ORDER(first->depth, second->depth);
    return ORDER(first->rank, second->rank);
}

typedef VEC(struct step) steps;

/* So that each directory lists its entries the other way round than in the first build. */
static void reverse_listings(steps *all, const struct rebuild *first, bool lists_newest_first)
{
    struct table ranks = {0};
    vec_each(step, all)
        if (S_ISDIR(step->entry->mode))
            rank_listing(first->stored, step->name, &ranks);
    vec_each(step, all) {
        step->depth = strings_split(step->entry->path, "/").count;
        step->rank = (int64_t)table_get(&ranks, hash_bytes(span_of(path_normal(step->name))));
        if (!lists_newest_first)
            step->rank = -step->rank;
    }
    vec_sort(all, by_depth_and_rank);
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

static bool copy_steps(const steps *all, const struct rebuild *build, const map *moved)
{
    struct table first_names = {0};
    vec_each(step, all) {
        const struct tree_entry *entry = step->entry;
        const uint64_t identity[] = {entry->device, entry->inode};
        uint64_t key = hash_bytes((struct span){(const char *)identity, sizeof identity}),
                 first = table_get(&first_names, key);
        const char *copy = path_normal(path_join(build->stored, step->name));
        if (process_interrupted())
            return false;
        if (first && link(path_normal(path_join(build->stored, all->at[first - 1].name)), copy) != 0)
            return fail_errno("%s", copy);
        if (!first && !copy_entry(entry, copy, moved, build->varied))
            return false;
        if (!first && S_ISREG(entry->mode) && entry->links > 1)
            table_put(&first_names, key, (uint64_t)(step - all->at) + 1);
    }
    return true;
}

bool copy_source(const struct rebuilder *rebuilder, const struct rebuild *first, const struct rebuild *build,
                 const map *moved)
{
    const struct original *original = &rebuilder->original;
    steps all = {0};
    vec_each(entry, &original->entries)
        vec_push(&all, (struct step){.entry = entry, .name = path_relative(entry->path, original->root)});
    if (first && aspects_have(build->varied, ASPECT_ORDER))
        reverse_listings(&all, first, rebuilder->machine.lists_newest_first);
    if (!copy_steps(&all, build, moved))
        return false;
    if (!copy_git_directory(original->root, build->stored))
        return false;
    /* Last, since each new entry moves its directory's date. */
    vec_each(step, &all) {
        const char *copy = path_normal(path_join(build->stored, step->name));
        if (text_equal(path_base(copy), ".git"))
            refresh_git_index(path_directory(copy));
        if (S_ISDIR(step->entry->mode))
            copy_dates(step->entry, copy, build->varied);
    }
    return true;
}
