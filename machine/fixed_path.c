#include "machine/fixed_path.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/cache.h"
#include "machine/mount_point.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The root appears at `place`, and its parent at the parent of that. */
struct view {
    const char *root, *parent;
    const char *place, *place_parent;
    bool has_mount_point; /* The real parent has an entry with the place's name. */
};

static const struct {
    const char *setting, *value, *cure;
} refusals[] = {
    {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
     "AppArmor restricts them; run as root, or set kernel.apparmor_restrict_unprivileged_userns=0"},
    {"/proc/sys/kernel/unprivileged_userns_clone", "0",
     "run as root, or set kernel.unprivileged_userns_clone=1"},
    {"/proc/sys/user/max_user_namespaces", "0", "raise user.max_user_namespaces"},
    {"/proc/sys/user/max_mnt_namespaces", "0", "raise user.max_mnt_namespaces"},
};

static bool refused(const struct view *view)
{
    const char *cause = strerror(errno);
    const char *cure = "a container needs --cap-add SYS_ADMIN, or a seccomp profile that allows unshare";
    for (size_t i = COUNT(refusals); i-- > 0;)
        if (text_equal(file_head(refusals[i].setting, 8).data, text_format("%s\n", refusals[i].value)))
            cure = refusals[i].cure;
    return fail(
        "--at needs a mount namespace, and the system refuses one (%s): %s, or put the source at %s itself",
        cause, cure, view->place);
}

/* An ordinary user needs a user namespace too, in which their own IDs stay what they are. */
static bool enter_namespace(const struct view *view)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    if (unshare(CLONE_NEWNS) != 0) {
        if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
            !file_write("/proc/self/uid_map", span_of(text_format("%u %u 1", user, user))))
            return refused(view);
        file_write("/proc/self/setgroups",
                   span_of("deny")); /* Old kernels lack the file, and do not need it. */
        if (!file_write("/proc/self/gid_map", span_of(text_format("%u %u 1", group, group))))
            return refused(view);
        /* chown to an ID that is not mapped fails in a way that fakeroot does not forgive. */
        setenv("FAKEROOTDONTTRYCHOWN", "1", 0);
    }
    return mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 || refused(view);
}

static bool bind(const char *source, const char *target)
{
    return mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0 || fail_errno("cannot mount %s", target);
}

static const char *held_open(const char *directory)
{
    int descriptor = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        return file_descriptor_name(descriptor);
    error_set_errno("%s", directory);
    return NULL;
}

static bool show_entry(const char *source, const char *target)
{
    struct stat status;
    char link[PATH_MAX] = "";
    if (lstat(source, &status) != 0)
        return true; /* It is gone, or is a mount that does not answer. */
    if (S_ISLNK(status.st_mode))
        return (readlink(source, link, sizeof link - 1) > 0 && symlink(link, target) == 0) ||
               fail_errno("%s", target);
    if (S_ISDIR(status.st_mode) ? !file_make_directories(target) : !file_write(target, span_of("")))
        return false;
    return bind(source, target);
}

/* A directory in memory, at `at`, with the entries of `original` and with `extra`. It is read-only, so that
 * no write to it can be lost. */
static bool build_stand_in(const char *original, const char *at, const char *extra)
{
    strings names = {0};
    file_list(original, &names);
    /* Unbindable, or an entry that holds this very mount would bring a copy of it along. */
    if (mount("rbcc", at, "tmpfs", MS_NOSUID, "mode=755") != 0 ||
        mount(NULL, at, NULL, MS_UNBINDABLE, NULL) != 0)
        return fail_errno("cannot mount a directory in memory on %s", at);
    if (!file_make_directories(path_join(at, extra)))
        return false;
    const char *taken = text_copy(extra, strcspn(extra, "/"));
    vec_each(name, &names)
        if (!text_equal(*name, taken) && !show_entry(path_join(original, *name), path_join(at, *name)))
            return false;
    if (mount(NULL, at, NULL, MS_PRIVATE, NULL) != 0 ||
        mount(NULL, at, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID, NULL) != 0)
        return fail_errno("cannot protect %s", at);
    return true;
}

/* A mount on / is seen only by those who make it their root. It is built on a directory that is sure to
 * exist. */
static bool replace_system_root(const char *missing, const char *spare)
{
    if (!build_stand_in("/", spare, missing))
        return false;
    if (chdir(spare) != 0 || syscall(SYS_pivot_root, ".", ".") != 0 || umount2(".", MNT_DETACH) != 0)
        return fail_errno("cannot change the root directory");
    return chdir("/") == 0 || fail_errno("/");
}

/* Makes the place's parent exist, by a stand-in for the deepest directory above it that does. */
static bool make_place(const struct view *view)
{
    const char *existing = view->place_parent;
    while (!path_is_directory(existing))
        existing = path_directory(existing);
    if (existing == view->place_parent)
        return true;
    const char *missing = path_inside(view->place_parent, existing);
    if (text_equal(existing, "/"))
        return replace_system_root(missing, view->root);
    const char *original = held_open(existing);
    return original && build_stand_in(original, existing, missing);
}

static bool mount_view(const struct view *view)
{
    if (!make_place(view))
        return false;
    /* The mounts below may cover the real paths. */
    const char *root = held_open(view->root), *parent = root ? held_open(view->parent) : NULL;
    if (!parent)
        return false;
    if (view->has_mount_point ? !bind(parent, view->place_parent)
                              : !build_stand_in(parent, view->place_parent, path_base(view->place)))
        return false;
    return bind(root, view->place);
}

/* The real parent covers whatever the place's parent holds. */
static bool check_place(const struct view *view)
{
    strings needed = process_path_directories();
    if (view->place[0] != '/' || text_equal(view->place_parent, "/"))
        return fail("--at %s: expected an absolute path at least two deep, such as /build/src", view->place);
    if (text_equal(view->parent, view->place_parent))
        return true;
    vec_push(&needed, path_self());
    vec_push(&needed, file_temporary_root());
    strings_add_words(&needed, "/dev /proc /sys /etc /usr/lib");
    if (getenv("HOME"))
        vec_push(&needed, getenv("HOME"));
    vec_push(&needed, cache_directory(view->root));
    vec_each(path, &needed)
        if (*path && path_inside(*path, view->place_parent) && !path_inside(*path, view->root) &&
            path_exists(*path))
            return fail("--at %s would hide %s behind the root's parent; choose a place such as /build/src",
                        view->place, *path);
    return true;
}

static void warn_if_covered(const struct view *view, const char *directory, const char *cover)
{
    strings names = {0};
    file_list(directory, &names);
    vec_each(name, &names) {
        const char *entry = path_join(directory, *name);
        if (path_inside(view->root, entry) || text_equal(entry, view->place))
            continue;
        error_set("warning: --at %s hides %s: the build reads and writes %s in its place", view->place,
                  directory, cover);
        error_print("rbpath");
        return;
    }
}

static void warn_of_hidden_files(const struct view *view)
{
    const char *sibling = path_join(view->parent, path_base(view->place));
    if (!text_equal(sibling, view->root))
        warn_if_covered(view, sibling, "the root");
    if (!text_equal(view->parent, view->place_parent))
        warn_if_covered(view, view->place_parent, "the root's parent");
}

static void rename_root(const struct roots *roots, const struct view *view, strings *words)
{
    map moved = {0};
    if (path_inside(view->parent, view->place_parent))
        map_add(&moved, view->parent, view->place_parent, NULL);
    map_add(&moved, view->root, view->place, NULL);
    vec_each(rule, &roots->rules)
        if (rule->from[0] == '/' && path_same_file(rule->from, view->place))
            map_add(&moved, rule->from, view->place, NULL);
    vec_each(word, words)
        *word = map_text(&moved, *word);
    strings variables = strings_of(environ);
    vec_each(variable, &variables)
        if (map_text(&moved, *variable) != *variable)
            putenv((char *)map_text(&moved, *variable));
}

static const char *seen_as(const struct view *view, const char *path)
{
    if (path_inside(path, view->root))
        return path_join(view->place, path_inside(path, view->root));
    if (path_inside(path, view->parent))
        return path_join(view->place_parent, path_inside(path, view->parent));
    return path;
}

bool fixed_directory_enter(struct fixed_directory *fixed, const struct roots *roots, const char *place,
                           strings *words)
{
    const char *here = path_physical(".");
    if (!roots->source || !here)
        return fail("--at needs a source root, and /, $HOME and /tmp are never guessed; name it with --root");
    struct view view = {roots->source, path_directory(roots->source), path_normal(place), NULL, true};
    view.place_parent = path_directory(view.place);
    if (text_equal(view.root, view.place))
        return true;
    if (!check_place(&view))
        return false;
    warn_of_hidden_files(&view);
    /* A parent that cannot take a mount point takes no other new entry either. */
    if (!mount_point_hold(path_join(view.parent, path_base(view.place)), &fixed->keeper, &fixed->pipe)) {
        if (errno != EACCES && errno != EROFS && errno != EPERM)
            return fail_in("--at %s needs a directory of that name beside the root", view.place);
        view.has_mount_point = false;
    }
    if (!enter_namespace(&view) || !mount_view(&view))
        return false;
    rename_root(roots, &view, words);
    here = seen_as(&view, here);
    if (chdir(here) != 0)
        return fail_errno("%s", here);
    setenv("PWD", here, 1);
    setenv("RBCC_ROOT", view.place, 1);
    return true;
}

void fixed_directory_leave(const struct fixed_directory *fixed)
{
    mount_point_release(fixed->keeper, fixed->pipe);
}
