#include "rewriter/store.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "rewriter/recheck.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool move(const char *path, const char *new_path)
{
    if (!file_make_directories(path_directory(new_path)))
        return fail_errno("cannot move %s to %s", path, new_path);
    if (rename(path, new_path) != 0)
        return fail_errno("cannot move %s to %s", path, new_path);
    rmdir(path_directory(path));
    return true;
}

static bool passes_recheck(const char *path, int descriptor, const struct rewrite_options *options)
{
    struct span old = {0}, new = {0};
    bool passes = file_map(path, &old);
    if (passes)
        passes = file_map_descriptor(descriptor, path, &new);
    if (passes)
        passes = recheck_file(path, old, new, options);
    file_unmap(old);
    file_unmap(new);
    return passes;
}

static bool prepare(struct replacement *replacement, const struct subject *subject,
                    const struct batch_file *file, const char *output, const struct rewrite_options *options)
{
    if (!file->changed) { /* A copy. The mapping that was read may be spoilt. */
        struct span bytes;
        if (!file_map(file->path, &bytes))
            return false;
        bool done = replace_prepare(replacement, output, file->path, &(pieces){&bytes, 1, 1});
        file_unmap(bytes);
        return done;
    }
    if (!replace_prepare(replacement, output ? output : file->path, file->path, &file->contents))
        return false;
    /* Its pages would otherwise count beside those of the two files that are compared. */
    madvise((void *)file->bytes.data, file->bytes.size, MADV_DONTNEED);
    if (subject->kind != SUBJECT_ELF)
        return true;
    return passes_recheck(file->path, replacement->descriptor, options);
}

static bool commit(struct replacement *replacement, const struct subject *subject,
                   const struct batch_file *file, const char *output, const struct rewrite_options *options)
{
    const char *path = output;
    if (!output)
        path = file->path;
    bool in_place = replace_escapes_fakeroot() && path_exists(path);
    /* Elsewhere a new file takes the name, so that a hard link from outside the named trees keeps the old
     * one. */
    if (in_place && subject->has_unseen_names && !output)
        return fail(
            "%s: it has a hard link outside these paths, which a static rbpath cannot part with under "
            "fakeroot; rewrite outside it",
            path);
    bool done;
    if (in_place)
        done = replace_commit_in_place(replacement);
    else if (output)
        done = replace_commit(replacement, &(strings){0});
    else
        done = replace_commit(replacement, &subject->other_names);
    if (!done)
        return false;
    if (options->keep_times && utimensat(AT_FDCWD, path, subject->times, 0) != 0)
        return fail_errno("%s: cannot keep the times", path);
    return true;
}

/* Every file is on the disk before the first one takes its place, so a full disk cannot split a group. */
bool store_group(const subjects *group, const struct batch_file *files, const struct rewrite_options *options,
                 size_t *culprit)
{
    struct replacement *prepared = pool_alloc(group->count, sizeof *prepared);
    const char *output = options->output;
    bool done = true;
    size_t count = 0;
    if (output && path_same_file(output, files[0].path))
        output = NULL;
    if (output && options->must_find_tables && !files[0].sorting.tables)
        return true;
    for (; done && count < group->count; count++) {
        *culprit = count;
        prepared[count].descriptor = -1;
        if (files[count].changed || output)
            done = prepare(&prepared[count], &group->at[count], &files[count], output, options);
    }
    for (size_t i = 0; i < count; i++) {
        if (done)
            *culprit = i;
        if (done && prepared[i].descriptor >= 0)
            done = commit(&prepared[i], &group->at[i], &files[i], output, options);
        if (done && !output && files[i].new_path)
            done = move(files[i].path, files[i].new_path);
        replace_abandon(&prepared[i]);
    }
    return done;
}
