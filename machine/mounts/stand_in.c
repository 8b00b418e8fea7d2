#include "machine/mounts/stand_in.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"

#include <limits.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static bool show_entry(const char *source, const char *target)
{
    struct stat status;
    if (lstat(source, &status) != 0)
        return true; /* It is gone, or is a mount that does not answer. */
    if (S_ISLNK(status.st_mode)) {
        char link[PATH_MAX] = "";
        if (readlink(source, link, sizeof link - 1) < 0 || symlink(link, target) != 0)
            return fail_errno("%s", target);
        return true;
    }
    if (S_ISDIR(status.st_mode) && !file_make_directories(target))
        return false;
    if (!S_ISDIR(status.st_mode) && !file_write(target, span_of("")))
        return false;
    return namespace_bind(source, target);
}

/* `covered` is another name for what lay at `at`, or NULL. */
static bool fill(const char *original, const char *at, const char *extra, const char *covered)
{
    strings names = {0};
    file_list(original, &names);
    if (mount("rbcc", at, "tmpfs", MS_NOSUID, "mode=755") != 0)
        return fail_errno("cannot mount a directory in memory on %s", at);
    /* Unbindable, or an entry that holds this very mount would bring a copy of it along. */
    if (mount(NULL, at, NULL, MS_UNBINDABLE, NULL) != 0)
        return fail_errno("cannot mount %s", at);
    if (!file_make_directories(path_join(at, extra)))
        return false;
    const char *taken = text_copy(extra, strcspn(extra, "/"));
    vec_each(name, &names) {
        if (text_equal(*name, taken))
            continue;
        const char *source = path_join(original, *name);
        if (covered && text_equal(source, at))
            source = text_format("%s/", covered);
        if (!show_entry(source, path_join(at, *name)))
            return false;
    }
    if (mount(NULL, at, NULL, MS_PRIVATE, NULL) != 0)
        return fail_errno("cannot mount %s", at);
    return namespace_protect(at);
}

bool stand_in_mount(const char *original, const char *at, const char *extra)
{
    return fill(original, at, extra, NULL);
}

/* A mount on / is seen only by those who make it their root, so it is built elsewhere and then moved. Unlike
 * pivot_root, this also works on an initramfs. */
static bool replace_system_root(const char *missing, const char *spare)
{
    /* If the spare directory is itself an entry of /, it is covered just when that entry is to be shown. */
    const char *covered = namespace_hold(spare);
    if (!covered || !fill("/", spare, missing, covered))
        return false;
    if (chdir(spare) != 0 || mount(".", "/", NULL, MS_MOVE, NULL) != 0)
        return fail_errno("cannot mount /");
    if (chroot(".") != 0 || chdir("/") != 0)
        return fail_errno("cannot change the root directory");
    return true;
}

bool stand_in_provide(const char *directory, const char *spare)
{
    const char *existing = directory;
    while (!path_is_directory(existing))
        existing = path_directory(existing);
    if (existing == directory)
        return true;
    const char *missing = path_inside(directory, existing);
    if (text_equal(existing, "/"))
        return replace_system_root(missing, spare);
    const char *original = namespace_hold(existing);
    return original && stand_in_mount(original, existing, missing);
}
