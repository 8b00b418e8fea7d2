#include "wrappers/pinned/packer.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/pinned.h"
#include "wrappers/output/journal.h"
#include "wrappers/output/rbpath.h"
#include "wrappers/output/watch.h"
#include "wrappers/pinned/packing.h"
#include "wrappers/pinned/pipe_end.h"
#include "wrappers/pinned/unpacking.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct job {
    const char *tool;
    struct packing packing;
    const char *scratch, *packed, *pinned; /* The two files are the tool's archive and ours. */
};

static void fall_short(const struct job *job, const char *why)
{
    const char *text =
        text_format("%s's %s is not pinned: %s", job->tool, text_or(job->packing.archive, "output"), why);
    if (!journal_add(JOURNAL_SHORTFALL, text))
        fprintf(stderr, "rbcc: warning: %s\n", text_printable(text));
}

static bool copy_rest(int from, int to)
{
    char chunk[1 << 16];
    for (ssize_t size; (size = read(from, chunk, sizeof chunk));) {
        if (size < 0)
            return fail_errno("cannot read the archive");
        if (!file_write_descriptor(to, (struct span){chunk, (size_t)size}))
            return false;
    }
    return true;
}

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* With `output` NULL, it only asks whether the archive is pinned already. */
static bool ask_rewriter(const struct job *job, const char *archive, const char *output)
{
    strings words = strings_split("rewrite --archives", " ");
    vec_push(&words, text_format("--for-wrapper=%s:%d:%d", pinned_epoch(), job->packing.sets_user,
                                 job->packing.sets_group));
    if (output)
        vec_push(&words, text_format("--output=%s", output));
    else
        vec_push(&words, "--check");
    vec_push(&words, "--");
    vec_push(&words, archive);
    return rbpath_ask(&words, &(struct buffer){0}) == OUTCOME_CLEAN;
}

/* The archive starts at `start`, since a build may append one to another. The file keeps its inode, as it
 * would have. */
static bool pin_in_place(const struct job *job, const char *path, off_t start, bool speaks)
{
    struct stat status;
    int archive = open(path, O_RDWR | O_CLOEXEC);
    bool is_pinned = lseek(archive, start, SEEK_SET) == start || fail_errno("cannot read it");
    if (is_pinned)
        is_pinned = copy_rest(archive, create(job->packed));
    if (is_pinned)
        is_pinned = ask_rewriter(job, job->packed, job->pinned);
    if (!is_pinned) {
        if (speaks)
            fall_short(job, error_text());
        return true;
    }
    lseek(archive, start, SEEK_SET);
    if (!copy_rest(open(job->pinned, O_RDONLY | O_CLOEXEC), archive))
        return fail_in("%s", path);
    if (ftruncate(archive, lseek(archive, 0, SEEK_CUR)) != 0 || fstat(archive, &status) != 0)
        return fail_errno("%s", path);
    unpacking_remember(start ? NULL : &status, job->packed);
    return true;
}

static bool pack_into_file(const struct job *job, const struct command *command, int *status)
{
    const char *path = job->packing.archive;
    struct watch *watch = watch_start(&(strings){&path, 1, 1});
    if (!process_run(command, status))
        return false;
    if (!WIFEXITED(*status) || !watch_written(watch).count)
        return true;
    return pin_in_place(job, path, 0, *status == 0);
}

static bool pack_into_redirection(const struct job *job, const struct command *command, int *status)
{
    struct stat before;
    off_t start = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND && fstat(STDOUT_FILENO, &before) == 0)
        start = before.st_size;
    if (!process_run(command, status))
        return false;
    if (!WIFEXITED(*status))
        return true;
    bool done = pin_in_place(job, "/proc/self/fd/1", start, *status == 0);
    lseek(STDOUT_FILENO, 0, SEEK_END);
    return done;
}

static bool pack_into_pipe(const struct job *job, struct command *command, int *status)
{
    const char *result = job->packed;
    command->output = create(job->packed);
    if (command->output < 0)
        return fail_errno("%s", job->packed);
    if (!process_run(command, status))
        return false;
    if (WIFEXITED(*status) && ask_rewriter(job, job->packed, job->pinned))
        result = job->pinned;
    else if (*status == 0)
        fall_short(job, error_text());
    if (result == job->pinned)
        unpacking_remember(NULL, NULL);
    int archive = open(result, O_RDONLY | O_CLOEXEC);
    file_remove_tree(job->scratch); /* The reader may go away, and take us with it. */
    process_reset_signals();
    return copy_rest(archive, STDOUT_FILENO);
}

static bool is_to_be_pinned(const struct job *job, struct stat *target)
{
    const char *archive = job->packing.archive, *reader;
    if (archive && stat(archive, target) != 0)
        return true;
    if (archive && S_ISREG(target->st_mode))
        return !job->packing.may_update || ask_rewriter(job, archive, NULL);
    if (archive && S_ISFIFO(target->st_mode))
        fall_short(job, "it is a named pipe; write it to a file or to stdout");
    if (archive || fstat(STDOUT_FILENO, target) != 0)
        return false;
    if (!S_ISFIFO(target->st_mode) && !S_ISSOCK(target->st_mode))
        return S_ISREG(target->st_mode);
    enum pipe_end end = pipe_end_find(&reader);
    if (end == PIPE_UNKNOWN)
        fall_short(job,
                   text_format("it is piped to %s, which may unpack it; write it to a file first", reader));
    return end == PIPE_STORED;
}

/* -n is what gzip does anyway when it does not compress. */
static bool run_gzip(struct command *command)
{
    strings words = {0};
    vec_push(&words, command->words.at[0]);
    vec_push(&words, "-n");
    strings_append(&words, &(strings){command->words.at + 1, command->words.count - 1, 0});
    command->words = words;
    return process_exec(command);
}

bool packer_run(const char *tool, struct command *command, int *status)
{
    struct job job = {tool, .packing = packing_of(tool, &command->words)};
    struct stat target;
    if (text_equal(tool, "gzip"))
        return run_gzip(command);
    if (job.packing.unpacks)
        return unpacking_run(&job.packing, command, status);
    if (job.packing.is_unclear && !job.packing.creates)
        fall_short(&job, "its options are not understood");
    if (!job.packing.creates || !is_to_be_pinned(&job, &target))
        return process_exec(command);
    process_defer_signals();
    job.scratch = file_temporary_directory();
    if (!job.scratch)
        return false;
    job.packed = path_join(job.scratch, "packed");
    job.pinned = path_join(job.scratch, "pinned");
    bool done;
    if (job.packing.archive)
        done = pack_into_file(&job, command, status);
    else if (S_ISREG(target.st_mode))
        done = pack_into_redirection(&job, command, status);
    else
        done = pack_into_pipe(&job, command, status);
    file_remove_tree(job.scratch);
    return done;
}
