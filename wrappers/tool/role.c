#include "wrappers/tool/role.h"

#include <ctype.h>

const struct role *role_of_wrapper(const struct role *roles, const char *name)
{
    for (const struct role *role = roles; role->names; role++)
        if (role->wrapper && text_equal(name, role->wrapper))
            return role;
    return NULL;
}

static bool is_version(const char *part)
{
    return isdigit((unsigned char)part[0]) || text_among(part, "posix win32");
}

const struct role *role_of_tool(const struct role *roles, const char *name)
{
    char *stem = text_copy(name, strlen(name)), *dash;
    while ((dash = strrchr(stem, '-')) && is_version(dash + 1))
        *dash = '\0';
    /* llvm-as assembles LLVM's own language. */
    const char *bare = stem;
    if (dash && !text_after(stem, "llvm-"))
        bare = dash + 1;
    const struct role *role = roles;
    while (role->names && !text_among(role->kind <= KIND_GPERF ? bare : stem, role->names))
        role++;
    pool_free(stem);
    if (role->names)
        return role;
    return NULL;
}

bool role_is_launcher(const char *name)
{
    return text_among(name, "ccache sccache distcc icecc buildcache");
}
