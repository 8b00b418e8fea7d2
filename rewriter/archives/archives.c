#include "rewriter/archives/archives.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/accounts.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/os/replace.h"
#include "rewriter/archives/layers.h"
#include "rewriter/references/references.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct archive_file {
    const struct tree_entry *entry;
    strings names;    /* The first name is the entry's. The others are hard links in this run. */
    strings known_as; /* The names above, and those that lead to the file through symbolic links. */
};

struct job {
    const struct archives_options *options;
    VEC(struct archive_file) files;
    struct guard *guard;
    _Atomic bool uses_epoch;
};

static void add_names(const char *path, const uint64_t numbers[2], strings *names)
{
    accounts all = accounts_read(path);
    vec_each(account, &all)
        if (account->number && (account->number == numbers[0] || account->number == numbers[1]))
            vec_push(names, account->name);
}

/* Without an entry for the user, any name that goes with the builder's number is taken for the builder's. */
static strings builders_names(const uint64_t users[2], const uint64_t groups[2])
{
    strings names = {0}, group_names = {0};
    add_names("/etc/passwd", users, &names);
    add_names("/etc/group", groups, &group_names);
    if (!names.count || !group_names.count)
        return (strings){0};
    strings_append(&names, &group_names);
    return names;
}

/* These kinds only hold a tree of files, so no reader depends on the order of their members. */
static bool is_named_as_tree(const char *path)
{
    const char *ending = path_extension(path);
    if (text_among(ending, ".gz .xz .zst .bz2"))
        ending = path_extension(path_with_extension(path, ""));
    return text_among(ending, ".tar .tgz .txz .tbz .tbz2 .tzst .cpio .crate");
}

/* Under fakeroot the builder is root, even to a static program, which sees through it. */
static struct norm norm_for(const struct archives_options *options, const char *path)
{
    struct norm norm = {(uint64_t)options->epoch.seconds,
                        .keeps_order = options->keeps_order,
                        .trusts_owners_beside_root = options->trusts_owners_beside_root,
                        .wishes = options->wishes,
                        .is_named_as_tree = is_named_as_tree(path),
                        .pinning = options->pinning};
    struct stat status = {0};
    if (options->wishes & WISH_FAKEROOT || getenv("FAKEROOTKEY") || getenv("PSEUDO_PREFIX"))
        return norm;
    stat(path, &status);
    uint64_t users[] = {geteuid(), status.st_uid}, groups[] = {getegid(), status.st_gid};
    if (options->builder)
        users[0] = users[1] = groups[0] = groups[1] = options->builder;
    if (options->tree_owner)
        users[1] = groups[1] = options->tree_owner;
    if (!options->builder && !options->tree_owner)
        norm.names = builders_names(users, groups);
    if (!(options->wishes & WISH_USER))
        memcpy(norm.users, users, sizeof users);
    if (!(options->wishes & WISH_GROUP))
        memcpy(norm.groups, groups, sizeof groups);
    return norm;
}

/* A write takes the setuid bit away, so the mode is set once more. */
static bool fill(int descriptor, struct span contents)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_errno("cannot write");
    for (size_t at = 0; at < contents.size; at += SPOOL_LARGEST_HELD) {
        if (!file_write_descriptor(
                descriptor,
                (struct span){contents.data + at, smaller(contents.size - at, SPOOL_LARGEST_HELD)}))
            return false;
        spool_release_pages(contents);
    }
    if (status.st_mode & (S_ISUID | S_ISGID) && fchmod(descriptor, status.st_mode & ALLPERMS) != 0)
        return fail_errno("cannot keep the mode");
    return true;
}

static bool commit(struct replacement *replacement, const void *context)
{
    const struct archive_file *file = context;
    if (replace_escapes_fakeroot() && path_exists(replacement->path))
        return replace_commit_in_place(replacement);
    return replace_commit(replacement, &(strings){file->names.at + 1, file->names.count - 1, 0});
}

static bool store(const struct job *job, const struct archive_file *file, struct span contents, bool is_copy,
                  struct buffer *said)
{
    const char *path = text_or(job->options->output, file->entry->path);
    struct replacement replacement;
    if (!replace_prepare(&replacement, path, file->entry->path, &(pieces){0}))
        return false;
    bool done =
        fill(replacement.descriptor, contents) &&
        (is_copy ? commit(&replacement, file)
                 : job->guard->replace(job->guard, &file->known_as, &replacement, commit, file, said));
    replace_abandon(&replacement);
    if (done && job->options->keep_times && utimensat(AT_FDCWD, path, file->entry->times, 0) != 0)
        return fail_errno("cannot keep the times");
    return done;
}

static bool settle(const struct job *job, const struct archive_file *file, struct span old, struct span new,
                   struct report *report)
{
    const struct archives_options *options = job->options;
    const char *name = text_printable(file->entry->path);
    bool is_copy = options->output && !path_same_file(options->output, file->entry->path);
    struct buffer lists = {0};
    if (layers_are_equal(old, new))
        return !is_copy || options->check || store(job, file, new, true, &lists);
    if (options->check) {
        if (!is_copy && !job->guard->allows(job->guard, &file->known_as))
            return false;
        buffer_format(&report->results, "%s: would be rewritten\n", name);
        report_raise(report, OUTCOME_FINDINGS);
        return true;
    }
    if (!store(job, file, new, is_copy, &lists))
        return false;
    if (!options->quiet)
        buffer_format(&report->results, "%s: rewritten\n%s", name, buffer_string(&lists));
    return true;
}

/* A list of sums is named so that it may be brought up to date. */
static bool is_text(struct span file)
{
    return file.size && !memchr(file.data, '\0', smaller(file.size, 512));
}

static bool rewrite_bytes(struct job *job, const struct archive_file *file, struct span old,
                          struct report *report)
{
    enum layers_kind kind = layers_kind(old);
    if (kind != LAYERS_KNOWN && job->options->is_lenient)
        return true;
    if (kind == LAYERS_NO_ARCHIVE && (!file->entry->named || (job->files.count > 1 && is_text(old))))
        return true;
    struct norm norm = norm_for(job->options, file->entry->path);
    struct spool out = spool_new();
    struct span new;
    job->uses_epoch |= kind == LAYERS_KNOWN;
    bool done = layers_repack(old, &norm, &out) && spool_view(&out, &new) &&
                (process_interrupted() || settle(job, file, old, new, report));
    spool_close(&out);
    return done;
}

static bool rewrite_entry(struct job *job, const struct archive_file *file, struct report *report)
{
    struct span old;
    if (file->entry->error)
        return fail("%s", file->entry->error);
    if (!file_map(file->entry->path, &old))
        return false;
    bool done = rewrite_bytes(job, file, old, report);
    file_unmap(old);
    return done || fail_in("%s", file->entry->path);
}

static void rewrite_file(void *context, size_t index, struct report *report)
{
    struct job *job = context;
    if (process_interrupted() || rewrite_entry(job, &job->files.at[index], report))
        return;
    if (job->options->refusals)
        job->options->refusals(error_text());
    else
        report_error(report);
}

static uint64_t key_of(uint64_t device, uint64_t inode)
{
    const uint64_t identity[] = {device, inode};
    return hash_bytes((struct span){(const char *)identity, sizeof identity});
}

static void list_files(struct job *job, const tree *entries)
{
    struct table by_inode = {0};
    vec_each(entry, entries) {
        uint64_t key = key_of(entry->device, entry->inode);
        if (!entry->named && references_is_working_file(entry->path))
            continue;
        if (!entry->error && !S_ISREG(entry->mode) && (S_ISDIR(entry->mode) || !entry->named))
            continue;
        if (entry->error || !table_get(&by_inode, key)) {
            vec_push(&job->files, (struct archive_file){.entry = entry});
            table_put(&by_inode, key, job->files.count);
        }
        struct archive_file *file = &job->files.at[table_get(&by_inode, key) - 1];
        /* A symbolic link that is named stays one. */
        if (!file->names.count)
            vec_push(&file->names, entry->path);
        else if (entry->links > 1)
            strings_add_once(&file->names, text_or(path_physical(entry->path), entry->path));
    }
    vec_each(entry, entries) {
        struct stat status;
        if (!S_ISLNK(entry->mode) || stat(entry->path, &status) != 0)
            continue;
        uint64_t number = table_get(&by_inode, key_of(status.st_dev, status.st_ino));
        if (number)
            vec_push(&job->files.at[number - 1].known_as, entry->path);
    }
    vec_each(file, &job->files) {
        strings links = file->known_as;
        file->known_as = (strings){0};
        strings_append(&file->known_as, &file->names);
        strings_append(&file->known_as, &links);
        if (file->entry->named && !file->entry->error)
            strings_add_once(&file->known_as, text_or(path_physical(file->entry->path), file->entry->path));
    }
}

static enum references_mode references_mode_of(const struct archives_options *options)
{
    if (options->check)
        return REFERENCES_ONLY_LOOK;
    return options->pinning ? REFERENCES_EDIT_ANY : REFERENCES_EDIT_NAMED;
}

enum outcome archives_rewrite(const struct archives_options *options, const tree *files)
{
    struct job job = {.options = options,
                      .guard = references_guard(files, &options->holders, references_mode_of(options))};
    /* An archive and the lists of its sum change together, even when a signal comes between them. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    process_defer_signals();
    list_files(&job, files);
    enum outcome outcome = parallel_run(
        &(struct parallel){rewrite_file, &job, job.files.count, options->jobs, "rewriting", NULL});
    if (job.uses_epoch)
        epoch_mention_fallback(&options->epoch);
    return outcome;
}

bool archives_rewrite_stream(const struct archives_options *options, int input, int output, bool *is_changed)
{
    struct norm norm = norm_for(options, file_descriptor_name(input));
    struct spool out = spool_new();
    struct span old, new;
    if (!file_map_descriptor(input, "the archive", &old))
        return false;
    bool done = layers_repack(span_from(old, (size_t)lseek(input, 0, SEEK_CUR)), &norm, &out) &&
                spool_view(&out, &new);
    *is_changed = done && !layers_are_equal(span_from(old, (size_t)lseek(input, 0, SEEK_CUR)), new);
    done = done && (!*is_changed || fill(output, new));
    spool_close(&out);
    file_unmap(old);
    return done;
}
