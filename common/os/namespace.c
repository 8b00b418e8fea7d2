#include "common/os/namespace.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SYS_geteuid32
#define SYS_geteuid32 SYS_geteuid
#define SYS_getegid32 SYS_getegid
#endif

#define ADMINISTRATOR "an administrator allows them with 'sysctl -w "
#define IN_CHROOT                                                                                            \
    "this is a chroot whose top is no mount point; bind that directory onto itself before you enter it"

static const struct {
    const char *setting, *value, *cure;
} refusals[] = {
    {"/proc/sys/user/max_mnt_namespaces", "0\n", ADMINISTRATOR "user.max_mnt_namespaces=10000'"},
    {"/proc/sys/user/max_uts_namespaces", "0\n", ADMINISTRATOR "user.max_uts_namespaces=10000'"},
    {"/proc/sys/user/max_user_namespaces", "0\n", ADMINISTRATOR "user.max_user_namespaces=10000'"},
    {"/proc/sys/kernel/unprivileged_userns_clone", "0\n",
     ADMINISTRATOR "kernel.unprivileged_userns_clone=1'"},
    {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
     "AppArmor restricts them, unless rbcc's package has installed its profile; " ADMINISTRATOR
     "kernel.apparmor_restrict_unprivileged_userns=0'"},
};

struct identity namespace_real_identity(void)
{
    return (struct identity){(uid_t)syscall(SYS_geteuid32), (gid_t)syscall(SYS_getegid32)};
}

/* The kernel lists only the mounts that lie inside a chroot. */
static bool root_is_no_mount_point(void)
{
    struct buffer mounts = {0};
    return file_read("/proc/self/mounts", &mounts) && !strstr(buffer_string(&mounts), " / ");
}

static const char *cure_for(int cause)
{
    if (!path_exists("/proc/self"))
        return "/proc is not mounted; mount it";
    if (root_is_no_mount_point() && cause == EINVAL)
        return IN_CHROOT;
    for (size_t i = 0; i < COUNT(refusals); i++)
        if (text_equal(file_head(refusals[i].setting, 8).data, refusals[i].value))
            return refusals[i].cure;
    if (cause == ENOSPC)
        return "too many are open or nested; raise the limits in /proc/sys/user";
    if (root_is_no_mount_point())
        return "this is a chroot, in which the kernel gives no user namespace; run it outside, or as root";
    if (prctl(PR_GET_SECCOMP) > 0)
        return "a container needs none if it is started as root, as by 'docker run --user 0', and the run "
               "has --record or --pin source";
    return "a chroot or a security module forbids it; run it outside, or as root with CAP_SYS_ADMIN";
}

static bool refused(int cause)
{
    const char *cure = cure_for(cause);
    return fail("the system refuses a namespace (%s): %s", strerror(cause), cure);
}

/* Every ID that exists here, mapped to itself. */
static const char *whole_map(const char *file)
{
    struct buffer text = {0}, whole = {0};
    file_read(text_format("/proc/self/%s", file), &text);
    strings numbers = strings_split(buffer_string(&text), " \n");
    for (size_t i = 0; i + 2 < numbers.count; i += 3)
        buffer_format(&whole, "%s %s %s\n", numbers.at[i], numbers.at[i], numbers.at[i + 2]);
    return buffer_string(&whole);
}

static _Noreturn void write_maps_of_parent(int wake, const char *users, const char *groups)
{
    if (read(wake, &(char){0}, 1) != 1)
        _exit(1);
    if (!file_write(text_format("/proc/%d/uid_map", getppid()), span_of(users)))
        _exit(1);
    _exit(!file_write(text_format("/proc/%d/gid_map", getppid()), span_of(groups)));
}

/* Only a process that stays outside may map more IDs than one, so a child does it. */
static bool enter_with_maps(int kinds, const char *users, const char *groups)
{
    int wake[2], status = 1;
    if (pipe2(wake, O_CLOEXEC) != 0)
        return fail_errno("cannot make a pipe");
    pid_t helper = fork();
    if (helper < 0)
        return fail_errno("cannot start a process");
    if (helper == 0) {
        close(wake[1]);
        write_maps_of_parent(wake[0], users, groups);
    }
    int cause = 0;
    if (unshare(CLONE_NEWUSER | kinds) != 0 || write(wake[1], "", 1) != 1)
        cause = errno;
    close(wake[0]);
    close(wake[1]);
    waitpid(helper, &status, 0);
    if (cause)
        return refused(cause);
    if (status != 0)
        return fail("root would lose its rights over other users' files in a user namespace; it needs "
                    "CAP_SYS_ADMIN, or CAP_SETUID, CAP_SETGID and CAP_SETFCAP");
    return true;
}

static bool enter_with_one_identity(int kinds, struct identity real, struct identity seen)
{
    if (unshare(CLONE_NEWUSER | kinds) != 0)
        return refused(errno);
    file_write("/proc/self/setgroups", span_of("deny")); /* Old kernels lack the file, and do not need it. */
    if (!file_write("/proc/self/uid_map", span_of(text_format("%u %u 1", seen.user, real.user))))
        return refused(errno);
    if (!file_write("/proc/self/gid_map", span_of(text_format("%u %u 1", seen.group, real.group))))
        return refused(errno);
    /* chown to an ID that is not mapped fails in a way that fakeroot does not forgive. */
    setenv("FAKEROOTDONTTRYCHOWN", "1", 0);
    return true;
}

/* Only capabilities in this set survive the exec of a program by a user who is not root. */
static bool keep_rights_over_files(void)
{
    static const unsigned rights[] = {CAP_DAC_OVERRIDE, CAP_FOWNER};
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    int failed = (int)syscall(SYS_capget, &header, sets) | prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP);
    for (size_t i = 0; i < COUNT(rights); i++) {
        sets[0].inheritable |= 1U << rights[i];
        failed |= (int)syscall(SYS_capset, &header, sets) |
                  prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, rights[i], 0, 0);
    }
    return !failed || fail_errno("cannot keep root's rights over the tree");
}

static const char *map_of_two(unsigned seen, unsigned real, unsigned other)
{
    const char *first = text_format("%u %u 1\n", seen, real);
    return other == real ? first : text_format("%s%u %u 1\n", first, seen + 1, other);
}

static bool keep_mounts_inside(int kinds)
{
    return !(kinds & CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 || refused(errno);
}

bool namespace_enter_over(int kinds, struct identity seen_as, struct identity owner)
{
    struct identity real = namespace_real_identity();
    setenv("FAKEROOTDONTTRYCHOWN", "1", 0);
    return enter_with_maps(kinds, map_of_two(seen_as.user, real.user, owner.user),
                           map_of_two(seen_as.group, real.group, owner.group)) &&
           keep_rights_over_files() && keep_mounts_inside(kinds);
}

static bool enter(int kinds, const struct identity *seen_as)
{
    struct identity real = namespace_real_identity();
    if (seen_as)
        return enter_with_one_identity(kinds, real, *seen_as);
    if (!kinds || unshare(kinds) == 0)
        return true;
    /* Without CAP_SYS_ADMIN, a user namespace gives the right to make the others. */
    if (real.user == 0)
        return enter_with_maps(kinds, whole_map("uid_map"), whole_map("gid_map"));
    return enter_with_one_identity(kinds, real, real);
}

bool namespace_enter(int kinds, const struct identity *seen_as)
{
    return enter(kinds, seen_as) && keep_mounts_inside(kinds);
}

/* Some systems give a namespace, and then refuse every mount in it. */
bool namespace_is_available(const struct identity *seen_as)
{
    int status = 1;
    signal(SIGCHLD, SIG_DFL);
    pid_t trial = fork();
    if (trial == 0)
        _exit(!namespace_enter(CLONE_NEWNS | CLONE_NEWUTS, seen_as) ||
              mount("rbcc", "/proc", "tmpfs", 0, NULL) != 0);
    return trial > 0 && waitpid(trial, &status, 0) == trial && status == 0;
}

bool namespace_protect(const char *target)
{
    struct statvfs mounted;
    unsigned long flags = MS_REMOUNT | MS_BIND | MS_RDONLY;
    /* A user namespace may not lift what the mount forbade before. */
    if (statvfs(target, &mounted) == 0)
        flags |= mounted.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return mount(NULL, target, NULL, flags, NULL) == 0 || fail_errno("cannot protect %s", target);
}

bool namespace_bind(const char *source, const char *target)
{
    if (mount(source, target, NULL, MS_BIND | MS_REC, NULL) != 0)
        return fail_errno("cannot mount %s", target);
    return true;
}

const char *namespace_hold(const char *path)
{
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor >= 0)
        return file_descriptor_name(descriptor);
    error_set_errno("%s", path);
    return NULL;
}
