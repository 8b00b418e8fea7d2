#include "machine/mounts/mount_point.h"

#include "common/base/error.h"
#include "common/os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* No one else makes a sticky directory that only its owner can write to, so any build can tell that it is
 * temporary. */
enum { TEMPORARY_MODE = S_ISVTX | 0755 };

/* A clean-up of empty directories would take the tree from a running build. */
#define MARK ".rbcc-mount-point"

static bool has_temporary_mode(const struct stat *status)
{
    return S_ISDIR(status->st_mode) && (status->st_mode & 01777) == TEMPORARY_MODE;
}

bool mount_point_is_temporary(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    return has_temporary_mode(&status);
}

static bool still_names(const char *path, int lock)
{
    struct stat held, named;
    if (fstat(lock, &held) != 0 || stat(path, &named) != 0)
        return false;
    return held.st_ino == named.st_ino;
}

static bool make_directory(const char *path)
{
    mode_t mask = umask(0);
    bool is_there = mkdir(path, TEMPORARY_MODE) == 0 || errno == EEXIST;
    umask(mask);
    return is_there;
}

static enum mount_point_state failure_at(const char *path)
{
    bool is_forbidden = errno == EACCES || errno == EROFS || errno == EPERM;
    error_set_errno("%s", path);
    if (is_forbidden)
        return MOUNT_POINT_FORBIDDEN;
    return MOUNT_POINT_FAILED;
}

/* To remove a mount point unmounts it in every namespace, so each build holds a shared lock on it. Another
 * build may remove it before the lock is taken, and then this starts again. */
static enum mount_point_state hold_one(mount_points *held, const char *path)
{
    for (;;) {
        struct stat status;
        if (!path_is_directory(path) && !make_directory(path))
            return failure_at(path);
        if (lstat(path, &status) != 0)
            continue;
        if (!has_temporary_mode(&status))
            return MOUNT_POINT_READY;
        int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (lock < 0 && errno == ENOENT)
            continue;
        if (lock < 0 || flock(lock, LOCK_SH) != 0)
            return failure_at(path);
        if (still_names(path, lock)) {
            close(openat(lock, MARK, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644));
            vec_push(held, (struct mount_point){path, lock});
            return MOUNT_POINT_READY;
        }
        close(lock);
    }
}

enum mount_point_state mount_points_hold(mount_points *held, const char *path)
{
    const char *parent = path_directory(path);
    if (!path_exists(parent) || mount_point_is_temporary(parent)) {
        enum mount_point_state state = mount_points_hold(held, parent);
        if (state != MOUNT_POINT_READY)
            return state;
    }
    return hold_one(held, path);
}

void mount_points_release(const mount_points *held)
{
    for (size_t i = held->count; i-- > 0;) {
        const struct mount_point *point = &held->at[i];
        /* Of two builds that end together, the later one must find the lock free. */
        flock(point->lock, LOCK_UN);
        if (flock(point->lock, LOCK_EX | LOCK_NB) == 0 && still_names(point->path, point->lock)) {
            unlinkat(point->lock, MARK, 0);
            rmdir(point->path);
        }
        close(point->lock);
    }
}
