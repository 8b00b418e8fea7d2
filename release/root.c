#include "release/root.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/project/epoch.h"
#include "common/project/globs.h"
#include "common/project/moved.h"
#include "machine/values.h"
#include "release/published.h"
#include "release/tools/layout.h"
#include "release/tools/stock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct identity builder = {PINNED_ID, PINNED_ID};
static const char devices[] = "null zero full random urandom tty";

static const char *const pinned_files[][2] = {
    {"/etc/passwd", "root:x:0:0::/root:/bin/sh\n" PINNED_USER ":x:1000:1000::" PINNED_HOME ":/bin/sh\n"},
    {"/etc/group", "root:x:0:\n" PINNED_USER ":x:1000:\n"},
    {"/etc/hostname", PINNED_HOST "\n"},
    {"/etc/hosts", "127.0.0.1\tlocalhost\n127.0.1.1\t" PINNED_HOST "\n"}};
static const char *const device_links[][2] = {{"/dev/fd", "/proc/self/fd"},
                                              {"/dev/stdin", "fd/0"},
                                              {"/dev/stdout", "fd/1"},
                                              {"/dev/stderr", "fd/2"},
                                              {"/dev/ptmx", "pts/ptmx"}};

bool root_check(const struct release *release)
{
    if (release->version < 2)
        return fail("--tools needs a record of version 2, since one of version 1 lists only a few tools");
    if (!aspects_have(release->pins, ASPECT_SOURCE) || !aspects_have(release->pins, ASPECT_PATH))
        return fail("--tools needs the pins source and path");
    if (!namespace_is_available(&builder))
        return fail("--tools needs a namespace for its root, which this system refuses; make the release "
                    "where it has "
                    "one, or to check one, 'docker import' the tools' archive and run 'rbpath verify "
                    "--against' in that image");
    return true;
}

static const char *in_root(const struct root_build *build, const char *name)
{
    return text_format("%s/root%s", build->copy->slot.own, name);
}

static void note_origin(struct root_build *build, const struct stock *stock, size_t *before,
                        const char *origin)
{
    vec_push(&build->origins, text_format("%zu from %s", stock->count - *before, origin));
    *before = stock->count;
}

static bool fill_stock(struct root_build *build, struct stock *stock)
{
    enum { MOST_NAMED = 3 };
    size_t before = 0;
    if (!stock_open(stock, path_join(build->copy->slot.own, "stock"), &build->release->tools.files))
        return false;
    if (!build->is_proof && !stock_take_from_machine(stock))
        return false;
    note_origin(build, stock, &before, "this machine");
    vec_each(source, &build->sources) {
        if (!stock_take_from(stock, *source))
            return false;
        if (build->sources.count <= MOST_NAMED)
            note_origin(build, stock, &before, *source);
    }
    if (build->sources.count > MOST_NAMED)
        note_origin(build, stock, &before, text_format("the %zu paths of --tools", build->sources.count));
    return true;
}

/* What the root itself provides comes first, so that no entry of a record can take its place. */
static bool make_frame(const struct root_build *build)
{
    strings directories = strings_split("/etc /proc /dev/shm /dev/pts", " "),
            nodes = strings_split(devices, " ");
    vec_push(&directories, path_directory(build->release->place));
    vec_each(name, &directories)
        if (!file_make_directories(in_root(build, *name)))
            return false;
    vec_each(name, &nodes)
        if (!file_write(in_root(build, path_join("/dev", *name)), span_of("")))
            return false;
    for (size_t i = 0; i < COUNT(pinned_files); i++)
        if (!file_write(in_root(build, pinned_files[i][0]), span_of(pinned_files[i][1])))
            return false;
    for (size_t i = 0; i < COUNT(device_links); i++)
        if (symlink(device_links[i][1], in_root(build, device_links[i][0])) != 0)
            return fail_errno("%s", device_links[i][0]);
    return true;
}

static bool is_in_frame(const struct root_build *build, const char *name)
{
    for (size_t i = 0; i < COUNT(pinned_files); i++)
        if (path_inside(name, pinned_files[i][0]))
            return true;
    return path_inside(name, "/dev") || path_inside(name, "/proc") ||
           path_inside(name, path_directory(build->release->place));
}

/* Two tools may have the same bytes and other modes, so only the first is a link into the stock. */
static bool place_tool(const char *stocked, const char *path)
{
    struct stat status;
    struct span bytes = {0};
    if (stat(stocked, &status) == 0 && status.st_nlink == 1)
        return link(stocked, path) == 0;
    bool done = file_map(stocked, &bytes) && file_write(path, bytes);
    file_unmap(bytes);
    return done;
}

/* A file that the build only tested for may stay empty. */
static bool make_entry(struct root_build *build, const struct stock *stock, const struct layout_entry *entry)
{
    const struct timespec date = {(time_t)build->release->epoch, 0};
    const char *path = in_root(build, entry->name),
               *stocked = entry->tool ? stock_path(stock, entry->tool) : NULL;
    if (entry->tool && !stocked && entry->tool->use != USE_TESTED)
        vec_push(&build->lacking, *entry->tool);
    if (S_ISLNK(entry->mode))
        return symlink(entry->target, path) == 0 || fail_errno("%s", entry->name);
    if (S_ISDIR(entry->mode) ? !file_make_directories(path)
        : stocked            ? !place_tool(stocked, path)
                             : !file_write(path, span_of("")))
        return fail_errno("%s", entry->name);
    chmod(path, entry->mode & ALLPERMS);
    utimensat(AT_FDCWD, path, (struct timespec[]){date, date}, 0);
    return true;
}

bool root_lay_out(struct root_build *build)
{
    layout entries = layout_of(&build->release->tools, build->is_proof);
    struct stock stock;
    if (!fill_stock(build, &stock) || !make_frame(build))
        return false;
    vec_each(entry, &entries)
        if (!is_in_frame(build, entry->name) && !make_entry(build, &stock, entry))
            return false;
    if (!build->lacking.count)
        return true;
    return fail("%s cannot be had with the record's hash, such as %s",
                text_counted(build->lacking.count, "tool"), build->lacking.at[0].name);
}

/* A build may talk to a server of its own. */
static void start_loopback(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_RUNNING};
    int any = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ioctl(any, SIOCSIFFLAGS, &loopback);
    close(any);
}

static bool mount_all(const struct root_build *build)
{
    strings nodes = strings_split(devices, " ");
    const char *root = in_root(build, "");
    if (!namespace_bind(root, root) || !clean_copy_mount_history(build->copy) ||
        !namespace_bind(build->copy->slot.parent, in_root(build, path_directory(build->release->place))) ||
        !namespace_bind("/proc", in_root(build, "/proc")))
        return false;
    vec_each(name, &nodes)
        if (path_exists(path_join("/dev", *name)) &&
            !namespace_bind(path_join("/dev", *name), in_root(build, path_join("/dev", *name))))
            return false;
    mount("devpts", in_root(build, "/dev/pts"), "devpts", MS_NOSUID, "ptmxmode=0666");
    return true;
}

/* The old root is unmounted, since a process can leave a mere chroot. */
static bool enter(const void *context)
{
    const struct root_build *build = context;
    const char *here = path_normal(path_join(
        path_join(build->release->place, path_inside(build->copy->root, build->copy->tree)), build->here));
    syscall(SYS_setgroups, 0, NULL);
    if (!namespace_enter(CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWNET | CLONE_NEWIPC, &builder) ||
        !mount_all(build))
        return false;
    start_loopback();
    if (sethostname(PINNED_HOST, strlen(PINNED_HOST)) != 0 ||
        setdomainname(PINNED_DOMAIN, strlen(PINNED_DOMAIN)) != 0 || chdir(in_root(build, "")) != 0 ||
        syscall(SYS_pivot_root, ".", ".") != 0 || umount2(".", MNT_DETACH) != 0 || chdir(here) != 0)
        return fail_errno("cannot enter the tools' root");
    return setenv("PWD", here, 1) == 0;
}

static strings variables_inside(const struct release *release, const char *root)
{
    strings changes = {0}, recorded = published_for_root(&release->variables, root);
    for (char **variable = environ; *variable; variable++)
        if (!text_after(*variable, "ASAN_OPTIONS="))
            vec_push(&changes, text_copy(*variable, strcspn(*variable, "=")));
    vec_each(variable, &recorded)
        vec_push(&changes, text_after(*variable, "PATH=")
                               ? text_format("%s:" RELEASE_OWN_DIRECTORY, *variable)
                               : *variable);
    vec_push(&changes, "HOME=" PINNED_HOME);
    vec_push(&changes, text_format(EPOCH_VARIABLE "=%" PRId64, release->epoch));
    return changes;
}

/* The options of `rbpath run` are the only interface to the recorded rbcc, which may be of any version. */
bool root_run(const struct root_build *build, int *status)
{
    const struct release *release = build->release;
    const char *root = path_join(release->place, path_inside(build->copy->root, build->copy->tree));
    struct command command = {.words = strings_split(RELEASE_OWN_DIRECTORY "/rbpath run", " "),
                              .environment = variables_inside(release, root),
                              .prepare = enter,
                              .context = build,
                              .input = file_in_memory(span_of("")),
                              .output = build->log,
                              .errors = build->log};
    map moved = {0};
    const char *home = text_or(getenv("HOME"), "");
    if (home[0] == '/' && home[1])
        map_add(&moved, home, PINNED_HOME, NULL);
    map_add(&moved, build->copy->original, release->place, NULL);
    vec_push(&command.words, text_format("--root=%s", root));
    vec_push(&command.words, text_format("--pin=-all,%s", aspects_text(release->pins, ",")));
    vec_push(&command.words, text_format("--at=%s", release->place));
    vec_each(artifact, &release->artifacts)
        vec_push(&command.words, text_format("--artifact=%s", globs_literal(artifact->name)));
    vec_push(&command.words, "--");
    strings words = moved_words(&moved, &build->command);
    strings_append(&command.words, &words);
    return process_run(&command, status);
}
