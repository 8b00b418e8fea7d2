#include "rewriter/archives/archives.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/os/replace.h"
#include "rewriter/archives/layers.h"
#include "rewriter/archives/sums.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct archive_file {
    const struct tree_entry *entry;
    strings names;                /* Its first is the entry's. The others are hard links in this run. */
    strings known_as;             /* Those, and the names that lead to it through symbolic links. */
    struct listed_sums *old_sums; /* For each of these. */
    bool is_replaced;
};

struct job {
    const struct archives_options *options;
    VEC(struct archive_file) files;
    struct sums sums;
    _Atomic bool uses_epoch;
};

/* The files are read directly, since the static program has no name service. */
static void add_names(const char *path, const uint64_t numbers[2], strings *names)
{
    struct buffer text = {0};
    file_read(path, &text);
    strings lines = strings_split(buffer_string(&text), "\n");
    vec_each(line, &lines) {
        const char *rest = strchr(text_or(strchr(*line, ':'), ":") + 1, ':');
        uint64_t number = strtoull(text_or(rest, ":0") + 1, NULL, 10);
        if (number && (number == numbers[0] || number == numbers[1]))
            vec_push(names, text_copy(*line, strcspn(*line, ":")));
    }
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

/* Under fakeroot the builder is root, even to a static program, which sees through it. */
static struct norm norm_for(const struct archives_options *options, const char *path)
{
    struct norm norm = {(uint64_t)options->epoch.seconds, .keeps_order = options->keeps_order,
                        .trusts_owners_beside_root = options->trusts_owners_beside_root};
    struct stat status;
    norm.trusts_modes = getenv("FAKEROOTKEY") || getenv("PSEUDO_PREFIX");
    if (norm.trusts_modes)
        return norm;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    uint64_t users[] = {geteuid(), status.st_uid}, groups[] = {getegid(), status.st_gid};
    if (options->builder)
        users[0] = users[1] = groups[0] = groups[1] = options->builder;
    if (!options->builder)
        norm.names = builders_names(users, groups);
    if (!options->keeps_users)
        memcpy(norm.users, users, sizeof users);
    if (!options->keeps_groups)
        memcpy(norm.groups, groups, sizeof groups);
    return norm;
}

/* In steps, so that neither file needs to be in memory at once. */
static bool are_equal(struct span one, struct span two)
{
    if (one.size != two.size)
        return false;
    for (size_t at = 0; at < one.size; at += SPOOL_LARGEST_HELD) {
        if (memcmp(one.data + at, two.data + at, smaller(one.size - at, SPOOL_LARGEST_HELD)) != 0)
            return false;
        spool_release_pages(one);
        spool_release_pages(two);
    }
    return true;
}

/* A write takes the setuid bit away, so the mode is set once more. */
static bool fill(const struct replacement *replacement, struct span contents)
{
    struct stat status;
    if (fstat(replacement->descriptor, &status) != 0)
        return fail_errno("cannot write");
    for (size_t at = 0; at < contents.size; at += SPOOL_LARGEST_HELD) {
        if (!file_write_descriptor(
                replacement->descriptor,
                (struct span){contents.data + at, smaller(contents.size - at, SPOOL_LARGEST_HELD)}))
            return false;
        spool_release_pages(contents);
    }
    if (status.st_mode & (S_ISUID | S_ISGID) &&
        fchmod(replacement->descriptor, status.st_mode & ALLPERMS) != 0)
        return fail_errno("cannot keep the mode");
    return true;
}

static bool store(const struct archives_options *options, const struct archive_file *file,
                  struct span contents)
{
    const char *path = text_or(options->output, file->entry->path);
    strings links = {file->names.at + 1, file->names.count - 1, 0};
    struct replacement replacement;
    if (!replace_prepare(&replacement, path, file->entry->path, &(pieces){0}))
        return false;
    bool done = fill(&replacement, contents);
    if (done && replace_escapes_fakeroot() && path_exists(path))
        done = replace_commit_in_place(&replacement);
    else if (done)
        done = replace_commit(&replacement, &links);
    replace_abandon(&replacement);
    if (done && options->keep_times && utimensat(AT_FDCWD, path, file->entry->times, 0) != 0)
        return fail_errno("cannot keep the times");
    return done;
}

static bool settle(struct job *job, struct archive_file *file, struct span old, struct span new,
                   struct report *report)
{
    const struct archives_options *options = job->options;
    const char *name = text_printable(file->entry->path);
    bool is_copy = options->output && !path_same_file(options->output, file->entry->path);
    if (are_equal(old, new)) {
        if (is_copy && !options->check)
            return store(options, file, new);
        return true;
    }
    for (size_t i = 0; !is_copy && i < file->known_as.count; i++)
        if (!sums_allow_change(&job->sums, file->known_as.at[i], &file->old_sums[i]))
            return false;
    if (options->check) {
        buffer_format(&report->results, "%s: would be rewritten\n", name);
        report_raise(report, OUTCOME_FINDINGS);
        return true;
    }
    if (!store(options, file, new))
        return false;
    file->is_replaced = !is_copy;
    if (!options->quiet)
        buffer_format(&report->results, "%s: rewritten\n", name);
    return true;
}

static bool needs_only_sorting(struct span old, struct norm norm)
{
    struct spool out = spool_new();
    struct span new;
    norm.keeps_order = true;
    bool is_equal = layers_repack(old, &norm, &out) && spool_view(&out, &new) && are_equal(old, new);
    spool_close(&out);
    return is_equal;
}

static bool rewrite_bytes(struct job *job, struct archive_file *file, struct span old, struct report *report)
{
    enum layers_kind kind = layers_kind(old);
    if (kind != LAYERS_KNOWN && job->options->is_lenient)
        return true;
    if (kind == LAYERS_NO_ARCHIVE && (!file->entry->named || sums_is_list(file->entry->path)))
        return true;
    struct norm norm = norm_for(job->options, file->entry->path);
    if (job->options->trusts_order && needs_only_sorting(old, norm))
        return true;
    struct spool out = spool_new();
    struct span new;
    job->uses_epoch |= kind == LAYERS_KNOWN;
    bool done = layers_repack(old, &norm, &out) && spool_view(&out, &new);
    if (done && !process_interrupted())
        done = settle(job, file, old, new, report);
    spool_close(&out);
    return done;
}

static void rewrite_file(void *context, size_t index, struct report *report)
{
    struct job *job = context;
    struct archive_file *file = &job->files.at[index];
    struct span old;
    if (process_interrupted())
        return;
    if (file->entry->error) {
        error_set("%s", file->entry->error);
        report_error(report);
        return;
    }
    if (!file_map(file->entry->path, &old)) {
        report_error(report);
        return;
    }
    if (!rewrite_bytes(job, file, old, report)) {
        error_set_place("%s", file->entry->path);
        report_error(report);
    }
    file_unmap(old);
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
        strings_append(&file->known_as, &file->names);
        if (file->entry->named && !file->entry->error)
            strings_add_once(&file->known_as, text_or(path_physical(file->entry->path), file->entry->path));
        file->old_sums = pool_alloc(file->known_as.count, sizeof *file->old_sums);
    }
}

static bool update_lists(struct job *job)
{
    strings written = {0};
    bool done = true;
    vec_each(file, &job->files) {
        for (size_t i = 0; i < file->known_as.count; i++) {
            if (file->is_replaced)
                done &= sums_follow(&job->sums, file->known_as.at[i], &file->old_sums[i]);
        }
    }
    done &= sums_store(&job->sums, &written);
    vec_each(path, &written)
        if (!job->options->quiet)
            printf("%s: brought up to date\n", text_printable(*path));
    return done;
}

enum outcome archives_rewrite(const struct archives_options *options, const tree *files)
{
    struct job job = {.options = options};
    /* An archive and the lists of its sum change together, even when a signal comes between them. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    process_defer_signals();
    list_files(&job, files);
    sums_read(&job.sums, files);
    enum outcome outcome = parallel_run(
        &(struct parallel){rewrite_file, &job, job.files.count, options->jobs, "rewriting", NULL});
    if (job.uses_epoch)
        epoch_mention_fallback(&options->epoch);
    if (update_lists(&job))
        return outcome;
    error_print("rbpath");
    return OUTCOME_ERROR;
}
