#include "rewriter/store.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "rewriter/recheck.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool move(const char *path, const char *new_path)
{
    if (!file_make_directories(path_directory(new_path)) || rename(path, new_path) != 0)
        return fail_errno("cannot move %s to %s", path, new_path);
    rmdir(path_directory(path));
    return true;
}

static bool passes_recheck(const char *path, int descriptor, const struct rewrite_options *options)
{
    struct span old = {0}, new = {0};
    bool passes = file_map(path, &old) && file_map_descriptor(descriptor, path, &new) &&
                  recheck_file(path, old, new, options);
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
    file_forget_pages(file->bytes);
    if (subject->kind != SUBJECT_ELF)
        return true;
    return passes_recheck(file->path, replacement->descriptor, options);
}

static bool commit(struct replacement *replacement, const void *context)
{
    const struct subject *subject = context;
    bool is_copy = !path_same_file(replacement->path, subject->path);
    if (!replace_escapes_fakeroot() || !path_exists(replacement->path))
        return replace_commit(replacement, is_copy ? &(strings){0} : &subject->other_names);
    /* Elsewhere a new file takes the name, so that a hard link from outside the named trees keeps the old
     * one. */
    if (subject->has_unseen_names && !is_copy)
        return fail(
            "%s: it has a hard link outside these paths, which a static rbpath cannot part with under "
            "fakeroot; rewrite outside it",
            subject->path);
    return replace_commit_in_place(replacement);
}

static strings names_of(const struct subject *subject)
{
    strings names = {0};
    vec_push(&names, subject->path);
    strings_append(&names, &subject->other_names);
    return names;
}

static bool put_in_place(struct replacement *replacement, const struct subject *subject,
                         struct batch_file *file, const char *output, const struct rewrite_options *options)
{
    strings names = names_of(subject);
    struct buffer *said = options->quiet ? &(struct buffer){0} : &file->notes.results;
    if (output || !options->guard) {
        if (!commit(replacement, subject))
            return false;
    } else if (!options->guard->replace(options->guard, &names, replacement, commit, subject, said)) {
        return fail_in("%s", subject->path);
    }
    const char *path = text_or(output, file->path);
    if (options->keep_times && utimensat(AT_FDCWD, path, subject->times, 0) != 0)
        return fail_errno("%s: cannot keep the times", path);
    return true;
}

static bool may_change(const subjects *group, const struct batch_file *files, struct guard *guard,
                       size_t *culprit)
{
    for (*culprit = 0; *culprit < group->count; ++*culprit) {
        strings names = names_of(&group->at[*culprit]);
        if (files[*culprit].changed && !guard->allows(guard, &names))
            return fail_in("%s", names.at[0]);
    }
    return true;
}

/* Every file is on the disk before the first one takes its place, so a full disk cannot split a group. */
static bool store_all(const subjects *group, struct batch_file *files, const char *output,
                      const struct rewrite_options *options, struct replacement *prepared, size_t *culprit)
{
    for (size_t i = 0; i < group->count; i++)
        if ((files[i].changed || output) &&
            !prepare(&prepared[i], &group->at[ *culprit = i], &files[i], output, options))
            return false;
    for (size_t i = 0; i < group->count; i++) {
        *culprit = i;
        if (prepared[i].descriptor >= 0 &&
            !put_in_place(&prepared[i], &group->at[i], &files[i], output, options))
            return false;
        if (!output && files[i].new_path && !move(files[i].path, files[i].new_path))
            return false;
    }
    return true;
}

bool store_group(const subjects *group, struct batch_file *files, const struct rewrite_options *options,
                 size_t *culprit)
{
    const char *output = options->output;
    if (output && path_same_file(output, files[0].path))
        output = NULL;
    /* One file alone is checked as it is replaced. */
    if (!output && options->guard && (options->check || group->count > 1) &&
        !may_change(group, files, options->guard, culprit))
        return false;
    if (options->check || (output && options->must_find_tables && !files[0].sorting.tables))
        return true;
    struct replacement *prepared = pool_alloc(group->count, sizeof *prepared);
    for (size_t i = 0; i < group->count; i++)
        prepared[i].descriptor = -1;
    bool done = store_all(group, files, output, options, prepared, culprit);
    for (size_t i = 0; i < group->count; i++)
        replace_abandon(&prepared[i]);
    return done;
}
