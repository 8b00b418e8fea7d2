#include "common/os/replace.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

/* The time sets it apart from what a killed process left, and from another host's on a shared disk. */
static const char *name_beside(const char *path)
{
    static _Atomic unsigned serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return text_format("%s/.rbcc-%lx%08lx%x", path_directory(path), syscall(SYS_gettid), now.tv_nsec,
                       serial++);
}

static bool move_over(const char *temporary, const char *path)
{
    bool done = rename(temporary, path) == 0 || fail_errno("cannot replace %s", path);
    unlink(temporary); /* Renaming onto another name of the same file leaves both. */
    return done;
}

bool replace_copy_attributes(const char *model, int descriptor)
{
    /* An access list inherited from the directory must not be added to a file that had none. */
    fremovexattr(descriptor, "system.posix_acl_access");
    if (listxattr(model, NULL, 0) <= 0)
        return true;
    char *names = pool_alloc(XATTR_LIST_MAX, 1), *value = pool_alloc(XATTR_SIZE_MAX, 1);
    ssize_t total = listxattr(model, names, XATTR_LIST_MAX);
    for (const char *name = names; name < names + total; name += strlen(name) + 1) {
        ssize_t size = getxattr(model, name, value, XATTR_SIZE_MAX);
        if (size < 0 || fsetxattr(descriptor, name, value, (size_t)size, 0) != 0)
            return fail_errno("cannot keep the extended attribute %s", name);
    }
    return true;
}

/* In this order: a change of owner clears set-user-ID bits and capabilities. */
static bool copy_attributes(const char *model, bool keep_owner, int descriptor)
{
    struct stat old, new;
    if (stat(model, &old) != 0 || fstat(descriptor, &new) != 0)
        return true;
    bool owner_differs = old.st_uid != new.st_uid || old.st_gid != new.st_gid;
    if (owner_differs && keep_owner && fchown(descriptor, old.st_uid, old.st_gid) != 0)
        return fail_errno("cannot keep the owner");
    if (keep_owner && !replace_copy_attributes(model, descriptor))
        return false;
    if (fchmod(descriptor, old.st_mode & (keep_owner ? 07777 : 0777)) != 0)
        return fail_errno("cannot keep the mode");
    return true;
}

/* Small pieces are gathered, since a write costs more than a copy. */
static bool write_pieces(int descriptor, const pieces *contents)
{
    enum { GATHERED = 64 << 10 };
    struct buffer small = {0};
    vec_each(piece, contents) {
        if (small.size + piece->size > GATHERED) {
            if (!file_write_descriptor(descriptor, buffer_span(&small)))
                return false;
            small.size = 0;
        }
        if (piece->size <= GATHERED)
            buffer_add(&small, piece->data, piece->size);
        else if (!file_write_descriptor(descriptor, *piece))
            return false;
    }
    return file_write_descriptor(descriptor, buffer_span(&small));
}

bool replace_prepare(struct replacement *replacement, const char *path, const char *model,
                     const pieces *contents)
{
    const char *physical = path_physical(path);
    struct stat status;
    *replacement = (struct replacement){.path = physical ? physical : path, .descriptor = -1};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail("%s: not a regular file", path);

    /* A path such as /dev/stdout has no physical name if it leads to a deleted file. */
    if (!physical && path_exists(path))
        return fail("%s: the file behind it has no name", path);

    mode_t mode = 0666;
    if (path_exists(model))
        mode = 0600;
    if (path_exists("/proc/self/fd"))
        replacement->descriptor =
            open(path_directory(replacement->path), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (replacement->descriptor < 0) {
        replacement->temporary = name_beside(replacement->path);
        replacement->descriptor = open(replacement->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (replacement->descriptor < 0)
        error_set_errno("cannot write in its directory");
    else if (write_pieces(replacement->descriptor, contents) &&
             copy_attributes(model, path_same_file(path, model), replacement->descriptor))
        return true;
    replace_abandon(replacement);
    return fail_in("%s", path);
}

static bool give_name(const char *existing, const char *path)
{
    const char *temporary = name_beside(path);
    if (linkat(AT_FDCWD, existing, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) != 0)
        return fail_errno("cannot replace %s", path);
    return move_over(temporary, path);
}

static bool take_names(const struct replacement *replacement, const strings *links)
{
    /* Network file systems report a full disk when a descriptor is closed. */
    if (close(dup(replacement->descriptor)) != 0)
        return fail_errno("%s: cannot write", replacement->path);
    if (replacement->temporary
            ? !move_over(replacement->temporary, replacement->path)
            : !give_name(text_format("/proc/self/fd/%d", replacement->descriptor), replacement->path))
        return false;
    vec_each(link, links)
        if (!give_name(replacement->path, *link))
            return false;
    return true;
}

bool replace_commit(struct replacement *replacement, const strings *links)
{
    bool done = take_names(replacement, links);
    replace_abandon(replacement);
    return done;
}

static bool fill_in_place(int descriptor, struct span contents, const char *path)
{
    if (!file_write_descriptor(descriptor, contents))
        return false;
    if (ftruncate(descriptor, (off_t)contents.size) != 0)
        return fail_errno("cannot write");
    return replace_copy_attributes(text_format("%s" REPLACE_SPARE, path), descriptor);
}

/* Space is claimed first, so that a full disk leaves the old contents alone. */
static bool overwrite(const char *path, struct span contents, bool *begun)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno("cannot write");
    chmod(path, status.st_mode | S_IWUSR);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    *begun = descriptor >= 0 && (fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)contents.size) == 0 ||
                                 errno == EOPNOTSUPP);
    bool done = false;
    if (*begun)
        done = fill_in_place(descriptor, contents, path);
    else
        error_set_errno("cannot write");
    close(descriptor);
    chmod(path, status.st_mode);
    return done;
}

static bool copy_spare(const char *path, const char *spare)
{
    struct span contents;
    sigset_t all, old;
    if (!file_map(spare, &contents))
        return false;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &old);
    bool begun = false, done = overwrite(path, contents, &begun);
    if (done || !begun)
        unlink(spare);
    sigprocmask(SIG_SETMASK, &old, NULL);
    file_unmap(contents);
    if (done)
        return true;
    if (begun)
        return fail("%s: %s; its new contents are in %s", path, error_text(), spare);
    return fail_in("%s", path);
}

/* The sticky bit means nothing on a file, so it tells our spare from a user's file of that name. */
static bool is_spare(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    return S_ISREG(status.st_mode) && status.st_mode & S_ISVTX;
}

bool replace_commit_in_place(struct replacement *replacement)
{
    const char *path = replacement->path, *spare = text_format("%s" REPLACE_SPARE, path);
    if (path_exists(spare) && !is_spare(spare))
        return fail("%s is in the way", spare);
    if (fchmod(replacement->descriptor, S_ISVTX | 0600) != 0)
        return fail_errno("%s", spare);
    replacement->path = spare;
    return replace_commit(replacement, &(strings){0}) && copy_spare(path, spare);
}

bool replace_finish(const char *path)
{
    const char *spare = text_format("%s" REPLACE_SPARE, path);
    struct stat status;
    if (!is_spare(spare) || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return copy_spare(path, spare);
}

bool replace_escapes_fakeroot(void)
{
    bool is_static = getauxval(AT_BASE) == 0;
    if (!is_static)
        return false;
    return getenv("FAKEROOTKEY") || getenv("PSEUDO_PREFIX");
}

void replace_abandon(struct replacement *replacement)
{
    if (replacement->descriptor < 0)
        return;
    close(replacement->descriptor);
    replacement->descriptor = -1;
    if (replacement->temporary)
        unlink(replacement->temporary);
}

bool replace_file(const char *path, struct span contents)
{
    struct replacement replacement;
    if (!replace_prepare(&replacement, path, path, &(pieces){&contents, 1, 1}))
        return false;
    return replace_commit(&replacement, &(strings){0});
}

bool replace_symlink(const char *path, const char *target)
{
    char present[PATH_MAX];
    ssize_t length = readlink(path, present, sizeof present);
    if (length > 0 && span_equal((struct span){present, (size_t)length}, span_of(target)))
        return true;
    const char *temporary = name_beside(path);
    if (symlink(target, temporary) == 0)
        return move_over(temporary, path);
    return fail_errno("%s", path);
}
