#include "machine/mount_point.h"

#include "common/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* No one else makes a directory with this mode, so any build can tell that it is temporary. */
enum { TEMPORARY_MODE = S_ISVTX | 0555 };

/* Each build holds a shared lock, because to remove a mount point unmounts it in every namespace. Returns the
 * lock, 0 for a directory that is there to stay, or -1. */
static int lock_directory(const char *path)
{
    for (;;) {
        struct stat held, named;
        mode_t mask = umask(0);
        bool is_there = mkdir(path, TEMPORARY_MODE) == 0 || errno == EEXIST;
        umask(mask);
        if (!is_there)
            return -1;
        if (lstat(path, &named) == 0 && !S_ISDIR(named.st_mode)) {
            errno = ENOTDIR;
            return -1;
        }
        int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (lock < 0 && errno == ENOENT)
            continue;
        if (lock < 0 || fstat(lock, &held) != 0)
            return errno == EACCES ? 0 : -1;
        if ((held.st_mode & 01777) != TEMPORARY_MODE)
            return close(lock);
        if (flock(lock, LOCK_SH) != 0)
            return -1;
        if (stat(path, &named) == 0 && named.st_ino == held.st_ino)
            return lock;
        close(lock);
    }
}

/* It leaves the build's session and streams, so that it outlives any signal and no reader waits for it. */
static _Noreturn void keep(const char *path, int lock, int pipe)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (stream != lock && stream != pipe)
            close(stream);
    while (read(pipe, &(char){0}, 1) > 0)
        continue;
    /* Of two builds that end together, the later one must find the lock free. */
    flock(lock, LOCK_UN);
    struct stat held, named;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 && fstat(lock, &held) == 0 && stat(path, &named) == 0 &&
        named.st_ino == held.st_ino)
        rmdir(path);
    _exit(0);
}

bool mount_point_hold(const char *path, pid_t *keeper, int *pipe)
{
    int lock = lock_directory(path), ends[2];
    if (lock < 0)
        return fail_errno("%s", path);
    if (lock == 0)
        return true;
    if (pipe2(ends, O_CLOEXEC) != 0 || (*keeper = fork()) < 0) {
        *keeper = 0;
        return fail_errno("cannot start a process");
    }
    if (*keeper == 0) {
        close(ends[1]);
        keep(path, lock, ends[0]);
    }
    close(lock);
    close(ends[0]);
    *pipe = ends[1];
    return true;
}

void mount_point_release(pid_t keeper, int pipe)
{
    if (!keeper)
        return;
    close(pipe);
    while (waitpid(keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
}
