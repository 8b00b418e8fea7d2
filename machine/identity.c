#include "machine/identity.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "machine/mounts/stand_in.h"
#include "machine/values.h"

#include <grp.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

bool identity_home_holds(const struct pins *pins)
{
    return text_equal(text_or(pins->real_home, ""), PINNED_HOME);
}

bool identity_user_holds(const struct pins *pins)
{
    struct identity real = namespace_real_identity();
    (void)pins;
    return real.user == PINNED_ID && real.group == PINNED_ID && pinned_files_name_builder();
}

bool identity_host_holds(const struct pins *pins)
{
    struct utsname names;
    (void)pins;
    uname(&names);
    return text_equal(names.nodename, PINNED_HOST) &&
           (!*names.domainname || text_equal(names.domainname, PINNED_DOMAIN));
}

/* An image may have a home of that name for its own user 1000, and that one is used as it is. */
static bool provide_real_home(const struct pins *pins)
{
    struct stat status;
    identity_release_home(pins);
    if (mount_point_is_temporary(PINNED_HOME) && chown(PINNED_HOME, PINNED_ID, PINNED_ID) != 0)
        return fail_errno(PINNED_HOME);
    if (stat(PINNED_HOME, &status) != 0)
        return fail_errno(PINNED_HOME);
    return status.st_uid == PINNED_ID || fail(PINNED_HOME " belongs to user %u; move it away", status.st_uid);
}

bool identity_prepare_home(struct pins *pins)
{
    strings names = {0};
    if (!pins->has_no_mounts && path_exists(PINNED_HOME) && !mount_point_is_temporary(PINNED_HOME) &&
        (!file_list(PINNED_HOME, &names) || names.count))
        return fail("your home at " PINNED_HOME " would hide what is there; set HOME to it, or move it away");
    if (mount_points_hold(&pins->held, PINNED_HOME) == MOUNT_POINT_FAILED)
        return false;
    return !pins->has_no_mounts || provide_real_home(pins);
}

void identity_release_home(const struct pins *pins)
{
    if (pins->has_no_mounts && aspects_have(pins->unmet, ASPECT_HOME) &&
        mount_point_is_temporary(PINNED_HOME))
        file_empty_directory(PINNED_HOME, NULL);
}

/* Root in a container may not read the memory of another user's process, so the supervisor changes too. */
bool identity_become_builder(void)
{
    strings places = strings_split(
        "TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR", " ");
    if (setgroups(0, NULL) != 0 || setgid(PINNED_ID) != 0 || setuid(PINNED_ID) != 0)
        return fail_errno("cannot become user 1000");
    prctl(PR_SET_DUMPABLE, 1);
    vec_each(name, &places)
        if (access(text_or(getenv(*name), ""), W_OK | X_OK) != 0)
            unsetenv(*name);
    return true;
}

bool identity_pin_home(struct pins *pins)
{
    if (!aspects_have(pins->unmet, ASPECT_HOME))
        return true;
    /* The real home ends the search for a root, and it will not be known as a home any more. */
    if (pins->root)
        setenv("RBCC_ROOT", pins->root, 0);
    if (pins->has_no_mounts)
        return true;
    if (!stand_in_provide(PINNED_HOME, "/etc"))
        return false;
    if (pins->real_home)
        return namespace_bind(pins->real_home, PINNED_HOME);
    return mount("rbcc", PINNED_HOME, "tmpfs", MS_NOSUID | MS_RDONLY, "mode=755") == 0 ||
           fail_errno("cannot mount an empty home");
}

bool identity_pin_user(struct pins *pins)
{
    (void)pins;
    checkout_overlook_owners();
    return true;
}

bool identity_pin_host(struct pins *pins)
{
    if (!aspects_have(pins->unmet, ASPECT_HOST) || pins->has_no_mounts)
        return true;
    if (sethostname(PINNED_HOST, strlen(PINNED_HOST)) == 0 &&
        setdomainname(PINNED_DOMAIN, strlen(PINNED_DOMAIN)) == 0)
        return true;
    /* podman build gives a namespace, but no right to name it. The supervisor then answers for the name. */
    return pins->set & aspects_that_need(NEEDS_SUPERVISOR) || fail_errno("cannot set the host's name");
}
