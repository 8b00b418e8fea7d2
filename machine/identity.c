#include "machine/identity.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/moved.h"
#include "machine/mounts/room.h"
#include "machine/mounts/stand_in.h"

#include <grp.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NO_DOMAIN "(none)"
#define SSH_SETTINGS "/etc/ssh/ssh_config.d"

bool identity_home_holds(const struct pins *pins)
{
    return text_equal(text_or(pins->real_home, ""), IDENTITY_HOME);
}

bool identity_prepare_home(struct pins *pins)
{
    strings names = {0};
    if (path_exists(IDENTITY_HOME) && (!file_list(IDENTITY_HOME, &names) || names.count))
        return fail("your home at " IDENTITY_HOME
                    " would hide what is there; set HOME to it, or move it away");
    return mount_points_hold(&pins->held, IDENTITY_HOME) != MOUNT_POINT_FAILED;
}

/* Whatever names the home gets its new name, so that a tool in it is recorded alike by every builder. A tree
 * that is not pinned keeps its own. */
static void rename_home(const struct pins *pins)
{
    map renamed = {0};
    map_add(&renamed, pins->real_home, IDENTITY_HOME, NULL);
    const char *named = text_or(getenv("HOME"), "");
    if (*named == '/')
        map_add(&renamed, named, IDENTITY_HOME, NULL);
    const char *const kept[] = {getenv("RBCC_ROOT"), getenv("PWD"), pins->path.place};
    for (size_t i = 0; i < COUNT(kept); i++)
        if (kept[i] && kept[i][0] == '/' && kept[i][1])
            map_add(&renamed, kept[i], kept[i], NULL);
    strings changes = moved_variables(&renamed);
    vec_each(change, &changes)
        putenv((char *)*change);
    *pins->command = moved_words(&renamed, pins->command);
}

bool identity_pin_home(struct pins *pins)
{
    if (!aspects_have(pins->unmet, ASPECT_HOME))
        return true;
    if (pins->root) /* The real home ends the search for a root, and it will not be known as a home any more.
                     */
        setenv("RBCC_ROOT", pins->root, 0);
    /* The build may clear such a home, so our own files must lie elsewhere. */
    if (pins->root && pins->real_home && path_inside(pins->real_home, pins->root))
        setenv("XDG_STATE_HOME", text_or(file_private_directory("/var/tmp", "rbcc", true), ""), 1);
    if (!stand_in_provide(IDENTITY_HOME, "/etc"))
        return false;
    if (pins->real_home) {
        rename_home(pins);
        return namespace_bind(pins->real_home, IDENTITY_HOME);
    }
    if (mount("rbcc", IDENTITY_HOME, "tmpfs", MS_NOSUID | MS_RDONLY, "mode=755") != 0)
        return fail_errno("cannot mount an empty home");
    return true;
}

/* The lines of passwd and group start with a name, a password and a number. */
static const char *field_of(const char *line, int number)
{
    while (number-- && strchr(line, ':'))
        line = strchr(line, ':') + 1;
    return text_copy(line, strcspn(line, ":"));
}

static strings lines_of(const char *path)
{
    struct buffer text = {0};
    file_read(path, &text);
    return strings_split(buffer_string(&text), "\n");
}

static bool names_builder(const char *path)
{
    strings lines = lines_of(path);
    vec_each(line, &lines)
        if (strtol(field_of(*line, 2), NULL, 10) == IDENTITY_NUMBER)
            return text_equal(field_of(*line, 0), IDENTITY_USER);
    return false;
}

bool identity_user_holds(const struct pins *pins)
{
    struct identity real = namespace_real_identity();
    (void)pins;
    if (real.user != IDENTITY_NUMBER || real.group != IDENTITY_NUMBER)
        return false;
    return names_builder("/etc/passwd") && names_builder("/etc/group");
}

bool identity_check_rights(const struct pins *pins)
{
    struct stat status;
    if (namespace_real_identity().user != 0)
        return true;
    syscall(SYS_setgroups, 0,
            NULL); /* In the namespace, each of root's other groups would show as nogroup. */
    if (!pins->root || stat(pins->root, &status) != 0)
        return true;
    if (status.st_uid != 0 && !(status.st_mode & S_IWOTH))
        return fail("%s belongs to user %u, and root could not write to it as " IDENTITY_USER
                    "; build as that user, or chown the tree",
                    pins->root, status.st_uid);
    return true;
}

static bool cover_with_builder(struct pins *pins, const char *path, const char *entry)
{
    strings lines = lines_of(path);
    struct buffer text = {0};
    vec_each(line, &lines) {
        bool has_number = strtol(field_of(*line, 2), NULL, 10) == IDENTITY_NUMBER;
        if (!has_number && !text_equal(field_of(*line, 0), IDENTITY_USER))
            buffer_format(&text, "%s\n", *line);
    }
    buffer_text(&text, entry);
    return room_cover(pins, path, buffer_span(&text), 0644);
}

/* ssh refuses a file that belongs neither to root nor to its user, and in the namespace root's files are
 * nobody's. */
static bool adopt_ssh_settings(struct pins *pins)
{
    strings names = {0};
    file_list(SSH_SETTINGS, &names);
    vec_each(name, &names) {
        const char *path = path_join(SSH_SETTINGS, *name);
        struct buffer text = {0};
        if (file_read(path, &text) && !room_cover(pins, path, buffer_span(&text), 0644))
            return false;
    }
    return true;
}

bool identity_pin_user(struct pins *pins)
{
    const char *home = text_or(getenv("HOME"), "/");
    if (pins_have(pins, ASPECT_USER))
        checkout_overlook_owners();
    if (!aspects_have(pins->unmet, ASPECT_USER) && !aspects_have(pins->unmet, ASPECT_HOME))
        return true;
    if (strpbrk(home, ":\n"))
        return fail("a passwd file cannot name your home; pin home too");
    if (!cover_with_builder(
            pins, "/etc/passwd",
            text_format(IDENTITY_USER ":x:%d:%d::%s:/bin/sh\n", IDENTITY_NUMBER, IDENTITY_NUMBER, home)))
        return false;
    if (!cover_with_builder(pins, "/etc/group", text_format(IDENTITY_USER ":x:%d:\n", IDENTITY_NUMBER)))
        return false;
    /* That daemon would answer from the real files. */
    if (path_exists("/var/run/nscd/socket") && !room_cover(pins, "/var/run/nscd/socket", span_of(""), 0))
        return false;
    return adopt_ssh_settings(pins);
}

bool identity_host_holds(const struct pins *pins)
{
    struct utsname names;
    (void)pins;
    uname(&names);
    if (!text_equal(names.nodename, IDENTITY_HOST))
        return false;
    return !*names.domainname || text_equal(names.domainname, NO_DOMAIN);
}

bool identity_pin_host(struct pins *pins)
{
    struct buffer hosts = {0};
    if (!aspects_have(pins->unmet, ASPECT_HOST))
        return true;
    if (sethostname(IDENTITY_HOST, strlen(IDENTITY_HOST)) != 0 ||
        setdomainname(NO_DOMAIN, strlen(NO_DOMAIN)) != 0)
        return fail_errno("cannot set the host's name");
    if (path_exists("/etc/hostname") && !room_cover(pins, "/etc/hostname", span_of(IDENTITY_HOST "\n"), 0644))
        return false;
    /* Programs look their own host up, to find its domain. */
    buffer_text(&hosts, "127.0.1.1\t" IDENTITY_HOST "\n");
    if (!file_read("/etc/hosts", &hosts))
        return true;
    return room_cover(pins, "/etc/hosts", buffer_span(&hosts), 0644);
}
