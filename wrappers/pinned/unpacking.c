#include "wrappers/pinned/unpacking.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/pinned.h"
#include "wrappers/output/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char *original_of(const struct stat *archive)
{
    return text_format("%s/archive-%jx-%jx-%jx-%jx.%lx", journal_scratch(), (uintmax_t)archive->st_dev,
                       (uintmax_t)archive->st_ino, (uintmax_t)archive->st_size,
                       (uintmax_t)archive->st_mtim.tv_sec, archive->st_mtim.tv_nsec);
}

static const char *mark_of_run(void)
{
    return path_join(journal_scratch(), "has-pinned");
}

void unpacking_remember(const struct stat *archive, const char *original)
{
    if (!journal_scratch())
        return;
    file_write(mark_of_run(), span_of(""));
    if (archive)
        rename(original, original_of(archive));
}

static bool substitute_original(const struct packing *packing, struct command *command)
{
    struct stat status;
    if (stat(text_or(packing->archive, "/proc/self/fd/0"), &status) != 0 ||
        !path_exists(original_of(&status)))
        return false;
    const char **word = &command->words.at[packing->word];
    if (packing->archive)
        *word = text_format("%.*s%s", (int)packing->offset, *word, original_of(&status));
    else if (lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
        command->input = open(original_of(&status), O_RDONLY | O_CLOEXEC);
    return packing->archive || command->input > 0;
}

static bool is_since(struct timespec time, struct timespec start)
{
    if (time.tv_sec != start.tv_sec)
        return time.tv_sec > start.tv_sec;
    return time.tv_nsec >= start.tv_nsec;
}

/* They all get one date, so that none is newer than another. A zip file counts seconds in twos. */
static void freshen(const char *directory, struct timespec start)
{
    strings names = {0};
    file_list(directory, &names);
    vec_each(name, &names) {
        const char *path = path_join(directory, *name);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            freshen(path, start);
        bool has_epoch =
            status.st_mtime / 2 == strtoll(pinned_epoch(), NULL, 10) / 2 && !status.st_mtim.tv_nsec;
        if (S_ISREG(status.st_mode) && has_epoch && is_since(status.st_ctim, start))
            utimensat(AT_FDCWD, path, (struct timespec[]){{0, UTIME_OMIT}, start}, 0);
    }
}

/* The original gives the true dates back. An archive that has been through a compressor or a pipe cannot be
 * known again, so what comes out of it with the epoch gets the present time, as a copy by cp would. */
bool unpacking_run(const struct packing *packing, struct command *command, int *status)
{
    struct stat mark;
    if (!journal_scratch() || !path_exists(mark_of_run()))
        return process_exec(command);
    if (substitute_original(packing, command))
        return process_exec(command);
    /* Files are dated by a clock of their own, which libfaketime does not move. */
    if (!file_write(mark_of_run(), span_of(".")) || stat(mark_of_run(), &mark) != 0)
        return process_exec(command);
    if (!process_run(command, status))
        return false;
    if (!packing->directories.count)
        freshen(".", mark.st_ctim);
    vec_each(directory, &packing->directories)
        freshen(*directory, mark.st_ctim);
    return true;
}
