#include "wrappers/pinned/packer.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "wrappers/output/watch.h"
#include "wrappers/pinned/compressor.h"
#include "wrappers/pinned/packing.h"
#include "wrappers/pinned/pinning.h"
#include "wrappers/pinned/unpacking.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Some systems install libarchive's programs as tar and cpio. */
static const struct packer_grammar *grammar_of(const char *name, const char *program)
{
    struct span file = {0};
    if (text_among(name, "zip jar"))
        return text_equal(name, "zip") ? &info_zip : &java_jar;
    bool is_cpio = text_ends(name, "cpio");
    bool is_bsd = file_map(program, &file) && span_find(file, is_cpio ? "bsdcpio" : "bsdtar");
    file_unmap(file);
    if (is_cpio)
        return is_bsd ? &bsd_cpio : &gnu_cpio;
    return is_bsd ? &bsd_tar : &gnu_tar;
}

static const char *name_of(const struct packing *packing)
{
    return text_or(packing->archive, text_format("what %s wrote", channel_greeting()->name));
}

/* The archive starts at `start`, since a build may append one to another. The file keeps its inode, as it
 * would have. */
static bool pin_in_place(const struct packing *packing, const char *path, off_t start)
{
    struct stat status;
    int archive = open(path, O_RDWR | O_CLOEXEC);
    if (archive < 0 || lseek(archive, start, SEEK_SET) != start) {
        pinning_refuse(name_of(packing), "it cannot be opened again");
        return true;
    }
    /* An empty tar file is all zeros. Builds make one to append to. */
    char first = 0;
    int pinned =
        pread(archive, &first, 1, start) == 1 && first ? pinning_convert(name_of(packing), archive) : -1;
    if (pinned >= 0 &&
        (!file_copy_descriptor(pinned, archive) || ftruncate(archive, lseek(archive, 0, SEEK_CUR)) != 0))
        return fail_errno("%s", name_of(packing));
    if (fstat(archive, &status) == 0)
        unpacking_note_pinned(&status, packing->wishes);
    return true;
}

static bool pack_into_file(const struct packing *packing, const struct command *command, int *status)
{
    const char *path = packing->archive;
    struct watch *watch = watch_start(&(strings){&path, 1, 1});
    if (!process_run(command, status))
        return false;
    bool has_changed = watch_written(watch).count || (packing->action == MEANS_UPDATE && path_exists(path));
    return !WIFEXITED(*status) || !has_changed || pin_in_place(packing, path, 0);
}

static bool pack_into_redirection(const struct packing *packing, const struct command *command, off_t size,
                                  int *status)
{
    off_t start = fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND ? size : lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (!process_run(command, status))
        return false;
    if (!WIFEXITED(*status) || lseek(STDOUT_FILENO, 0, SEEK_END) == start)
        return true;
    bool done = pin_in_place(packing, "/proc/self/fd/1", start);
    lseek(STDOUT_FILENO, 0, SEEK_END);
    return done;
}

/* The compressor that reads the pipe knows the archive by its first bytes, whatever lies between the two. */
static bool relay(const struct packing *packing, int input)
{
    struct span head = pinning_read_head(input);
    if (packing->wishes & WISH_PIPE_IS_FILE && head.size)
        return pinning_filter(name_of(packing), head, input, STDOUT_FILENO);
    channel_remember(pinning_key(head), PINNING_ANNOUNCED | packing->wishes);
    return file_write_descriptor(STDOUT_FILENO, head) && file_copy_descriptor(input, STDOUT_FILENO);
}

static bool pack_into_pipe(const struct packing *packing, struct command *command, int *status)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno("cannot make a pipe");
    signal(SIGCHLD, SIG_DFL);
    pid_t packer = fork();
    if (packer < 0)
        return fail_errno("cannot start a process");
    if (packer == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        command->output = ends[1];
        process_exec(command);
        error_print("rbcc");
        _exit(127);
    }
    close(ends[1]);
    bool done = relay(packing, ends[0]);
    close(ends[0]);
    waitpid(packer, status, 0);
    return done;
}

static bool run_as_it_is(const struct packing *packing, const struct command *command, const char *obstacle)
{
    if (obstacle)
        pinning_refuse(name_of(packing), obstacle);
    return process_exec(command);
}

/* An archive that an earlier pinned run has left is pinned already. */
static bool is_pinned_already(const struct packing *packing)
{
    int archive = open(packing->archive, O_RDONLY | O_CLOEXEC);
    channel_serve(PROGRAM_PACKER, packing->wishes | WISH_COMPRESSION);
    int pinned = archive < 0 ? -1 : pinning_convert(packing->archive, archive);
    close(archive);
    close(pinned);
    return pinned < 0;
}

/* An update passes over a file that is older than its member, and a pinned member has the epoch. With the
 * earliest date that zip knows, every file counts as newer, on every machine. */
static bool backdate_members(const struct packing *packing)
{
    const char *epoch = text_format("%" PRId64, channel_epoch());
    bool was_set = getenv(EPOCH_VARIABLE);
    setenv(EPOCH_VARIABLE, "315619200", 1);
    channel_serve(PROGRAM_PACKER, (packing->wishes & ~(uint32_t)WISH_NO_REPEATS) | WISH_INTERIM);
    bool done = pin_in_place(packing, packing->archive, 0);
    setenv(EPOCH_VARIABLE, epoch, 1);
    channel_serve(PROGRAM_PACKER, packing->wishes);
    if (!was_set)
        unsetenv(EPOCH_VARIABLE);
    return done;
}

static bool pack(struct packing *packing, struct command *command, int *status)
{
    struct stat target;
    bool exists =
        packing->archive ? stat(packing->archive, &target) == 0 : fstat(STDOUT_FILENO, &target) == 0;
    bool is_file = exists ? S_ISREG(target.st_mode) : packing->archive != NULL;
    if (is_file && exists && packing->archive && packing->action != MEANS_CREATE) {
        if (!pinning_is_new(&target) && !is_pinned_already(packing))
            packing->obstacle =
                "it was there before this run, and its members keep their dates; remove it first";
        packing->wishes |= unpacking_wishes_of(&target) & ~(uint32_t)WISH_TIMES;
        if (packing->action == MEANS_UPDATE && !packing->obstacle && !backdate_members(packing))
            return false;
    }
    if (packing->compressor)
        packing->wishes |= WISH_COMPRESSION;
    /* Where the compression is the usual one, the rewriter does it again in any case. */
    channel_serve(PROGRAM_PACKER | (is_file && !packing->compressor ? PROGRAM_COMPRESSOR : 0),
                  packing->wishes);
    if (packing->obstacle || (packing->compressor && compressor_is(packing->compressor)))
        return run_as_it_is(packing, command, packing->obstacle);
    if (is_file && packing->archive)
        return pack_into_file(packing, command, status);
    if (is_file)
        return pack_into_redirection(packing, command, target.st_size, status);
    if (packing->archive || !exists || S_ISCHR(target.st_mode))
        return process_exec(command);
    return pack_into_pipe(packing, command, status);
}

bool packer_run(struct command *command, int *status)
{
    const struct greeting *greeting = channel_greeting();
    const struct packer_grammar *grammar = grammar_of(greeting->name, command->program);
    struct packing packing = packing_of(grammar, &command->words);
    packing.wishes |= greeting->standing.wishes & WISH_PIPE_IS_FILE;
    if (packing.action == MEANS_CREATE || packing.action == MEANS_APPEND || packing.action == MEANS_UPDATE)
        return pack(&packing, command, status);
    channel_serve(PROGRAM_PACKER, 0);
    if (packing.action == MEANS_COMPARE)
        return unpacking_compare(packing.archive, command, status);
    if (packing.action == MEANS_EXTRACT && !packing.keeps_modes && !(packing.wishes & WISH_FAKEROOT))
        unpacking_check_modes(packing.archive, command);
    return run_as_it_is(&packing, command, packing.action == MEANS_NOTHING ? packing.obstacle : NULL);
}
