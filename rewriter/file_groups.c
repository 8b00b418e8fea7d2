#include "rewriter/file_groups.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/tree.h"
#include "common/project/globs.h"
#include "rewriter/batch.h"
#include "rewriter/build_ids.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct grouping {
    subjects files;
    size_t *leaders; /* A union-find forest. */
    struct table first_with_key, linked_names;
    bool any_split_units;
};

static size_t leader_of(struct grouping *grouping, size_t file)
{
    while (grouping->leaders[file] != file)
        file = grouping->leaders[file] = grouping->leaders[grouping->leaders[file]];
    return file;
}

/* Files with the same key join one group. A collision would only make a group larger. */
static void join(struct grouping *grouping, size_t file, uint64_t key)
{
    uint64_t first = table_get(&grouping->first_with_key, key);
    if (!first) {
        table_put(&grouping->first_with_key, key, file + 1);
        return;
    }
    size_t one = leader_of(grouping, file), other = leader_of(grouping, (size_t)first - 1);
    if (one > other)
        grouping->leaders[one > other ? one : other] = other;
    else
        grouping->leaders[one > other ? one : other] = one;
}

static void note_links(struct grouping *grouping, size_t file, struct image *image)
{
    const char *name;
    struct span shared = image_shared_link(image).id;
    bool has_link = image_debug_link(image, &name);
    if (image->id.size)
        join(grouping, file, hash_bytes(image->id));
    if (shared.size)
        join(grouping, file, hash_bytes(shared));
    if (has_link && !image->id.size) {
        join(grouping, file, hash_bytes(span_of(name)));
        table_put(&grouping->linked_names, hash_bytes(span_of(name)), 1);
    }
    grouping->any_split_units |= build_ids_has_split_units(image);
    if (has_link || shared.size || image_is_shared(image) || elf_is_debug_only(&image->elf))
        grouping->files.at[file].stands_alone = false;
}

static void note_split_ids(struct grouping *grouping, size_t file, struct image *image)
{
    split_ids ids = {0};
    build_ids_split_ids(image, &ids);
    vec_each(id, &ids) {
        join(grouping, file, id->value);
        grouping->files.at[file].stands_alone = false;
    }
}

/* A file that cannot be read is reported when its turn comes. */
static void look_at_all(struct grouping *grouping, void (*note)(struct grouping *, size_t, struct image *))
{
    for (size_t i = 0; i < grouping->files.count; i++) {
        struct pool_scope *scope = pool_open();
        struct span bytes = {0};
        images inside = {0};
        const char *path = grouping->files.at[i].path;
        if (!grouping->files.at[i].error && file_map(path, &bytes) &&
            batch_open(path, bytes, &(struct ar){0}, &inside))
            vec_each(image, &inside)
                note(grouping, i, image);
        file_unmap(bytes);
        pool_close(scope);
    }
}

static struct subject subject_of(const struct tree_entry *entry)
{
    struct subject subject = {.path = entry->path,
                              .error = entry->error,
                              .is_named = entry->named,
                              .stands_alone = true,
                              .times = {entry->times[0], entry->times[1]}};
    if (entry->error)
        return subject;
    if (S_ISLNK(entry->mode)) {
        subject.kind = SUBJECT_LINK;
        return subject;
    }
    if (!S_ISREG(entry->mode)) {
        subject.kind =
            SUBJECT_DIRECTORY; /* A device counts as a directory, since only its name matters too. */
        if (entry->named && !S_ISDIR(entry->mode))
            subject.error = text_format("%s: not an ELF file or an ar archive", entry->path);
        return subject;
    }
    struct span head = file_head(entry->path, 24);
    subject.is_thin_archive = ar_is_thin(head);
    subject.has_unseen_names = entry->links > 1;
    if (!elf_is(head) && (!ar_is(head) || (!entry->named && span_find(head, "debian-binary"))))
        subject.kind = SUBJECT_OTHER_FILE;
    return subject;
}

/* A link that is named is followed, unless it is one to mend. */
static void add_path(tree *entries, const char *path, const struct rewrite_options *options)
{
    char target[PATH_MAX] = "";
    bool is_link = options->text && !options->output && readlink(path, target, sizeof target - 1) > 0;
    if (is_link && map_find(&options->rules, span_of(target)) && !path_is_directory(path))
        vec_push(entries, (struct tree_entry){path, .mode = S_IFLNK, .named = true});
    else
        tree_add(entries, path);
}

/* A thin archive that takes members from an ordinary one records their offsets in it. */
static void protect_nested_archives(const char *path, subjects *files)
{
    struct span bytes;
    struct ar archive;
    if (!file_map(path, &bytes))
        return;
    if (ar_open(&archive, bytes))
        vec_each(member, &archive.members) {
            if (!member->is_nested)
                continue;
            if (member > archive.members.at && text_equal(member[-1].name, member->name))
                continue;
            vec_each(file, files)
                if (path_same_file(file->path, path_join(path_directory(path), member->name)))
                    file->error =
                        text_format("%s: the thin archive %s points into it; rewrite it before that is made",
                                    file->path, path);
        }
    file_unmap(bytes);
}

/* A glob starts from the working directory, or from the path that was named. */
static bool is_excluded(const struct tree_entry *entry, const struct rewrite_options *options)
{
    const char *path = entry->path, *inner = path + entry->inside;
    if (text_after(path, "./"))
        path++;
    if (globs_match(&options->excluded, path + (*path == '/')))
        return true;
    /* git needs the paths in its own files, such as the .git of a worktree. */
    if (strstr(text_format("/%s/", entry->named ? path_base(path) : inner), "/.git/"))
        return true;
    if (entry->named)
        return false;
    return globs_match(&options->excluded, inner + (*inner == '/'));
}

tree file_groups_list(const strings *paths, const struct rewrite_options *options)
{
    tree entries = {0}, kept = {0};
    vec_each(path, paths)
        add_path(&entries, *path, options);
    vec_each(entry, &entries)
        if (!is_excluded(entry, options))
            vec_push(&kept, *entry);
    return kept;
}

/* False if there was nothing to finish. */
static bool finish_earlier_run(const tree *entries)
{
    bool any = false;
    vec_each(entry, entries) {
        if (text_ends(entry->path, REPLACE_SPARE))
            any |= replace_finish(text_copy(entry->path, strlen(entry->path) - strlen(REPLACE_SPARE)));
        else if (entry->named)
            any |= replace_finish(entry->path);
    }
    return any;
}

static subjects list_files(const strings *paths, const struct rewrite_options *options)
{
    tree entries = file_groups_list(paths, options);
    subjects files = {0};
    struct table by_inode = {0};
    if (!options->check && finish_earlier_run(&entries))
        entries = file_groups_list(paths, options);
    vec_each(entry, &entries) {
        struct subject subject = subject_of(entry);
        const char *physical = NULL;
        if (S_ISREG(entry->mode))
            physical = path_physical(entry->path);
        if (subject.error || !physical) {
            vec_push(&files, subject);
            continue;
        }
        uint64_t key =
            hash_bytes(span_of(text_format("%jx:%jx", (uintmax_t)entry->device, (uintmax_t)entry->inode)));
        uint64_t first = table_get(&by_inode, key);
        if (first && path_same_file(files.at[first - 1].path, entry->path)) {
            struct subject *file = &files.at[first - 1];
            if (!text_equal(physical, path_physical(file->path)))
                strings_add_once(&file->other_names, physical);
            file->has_unseen_names = entry->links > file->other_names.count + 1;
            continue;
        }
        vec_push(&files, subject);
        table_put(&by_inode, key, files.count);
    }
    return files;
}

groups file_groups_find(const strings *paths, const struct rewrite_options *options, subjects *others)
{
    struct grouping grouping = {0};
    subjects listed = list_files(paths, options);
    vec_each(subject, &listed)
        vec_push(subject->kind == SUBJECT_ELF ? &grouping.files : others, *subject);
    vec_each(other, others)
        if (other->is_thin_archive)
            protect_nested_archives(other->path, &grouping.files);
    size_t count = grouping.files.count, *group_of = pool_alloc(count, sizeof *group_of);
    grouping.leaders = pool_alloc(count, sizeof *grouping.leaders);
    for (size_t i = 0; i < count; i++)
        grouping.leaders[i] = i;
    /* The tables start here, so that they outlive the scope of each file. */
    table_put(&grouping.first_with_key, 0, 0);
    table_put(&grouping.linked_names, 0, 0);
    if (count > 1)
        look_at_all(&grouping, note_links);
    if (grouping.any_split_units)
        look_at_all(&grouping, note_split_ids);
    for (size_t i = 0; i < count; i++) {
        uint64_t name = hash_bytes(span_of(path_base(grouping.files.at[i].path)));
        if (table_get(&grouping.linked_names, name))
            join(&grouping, i, name);
    }
    groups all = {0};
    for (size_t i = 0; i < count; i++) {
        if (leader_of(&grouping, i) == i) {
            group_of[i] = all.count;
            vec_push(&all, (subjects){0});
        }
        vec_push(&all.at[group_of[leader_of(&grouping, i)]], grouping.files.at[i]);
    }
    return all;
}
