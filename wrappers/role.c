#include "wrappers/role.h"

#include <ctype.h>

static const struct role roles[] = {
    {"rbcc", "RBCC_CC", "cc gcc clang tcc icx", TRADE_C},
    {"rbc++", "RBCC_CXX", "c++ g++ clang++ icpx", TRADE_C},
    {"rbfc", "RBCC_FC", "gfortran f77 f95", TRADE_FORTRAN},
    {"rbbison", "RBCC_BISON", "bison", TRADE_YACC},
    {"rbyacc", "RBCC_YACC", "yacc byacc btyacc", TRADE_YACC},
    {"rbflex", "RBCC_FLEX", "flex lex flex++", TRADE_FLEX},
    {NULL, NULL, "re2c re2go re2rust", TRADE_RE2C},
    {NULL, NULL, "gperf", TRADE_GPERF},
};

const struct role *role_of_wrapper(const char *name)
{
    for (const struct role *role = roles; role < roles + COUNT(roles); role++)
        if (role->wrapper && text_equal(name, role->wrapper))
            return role;
    return NULL;
}

const struct role *role_of_tool(const char *name)
{
    char *stem = text_copy(name, strlen(name)), *dash;
    while ((dash = strrchr(stem, '-')) &&
           (isdigit((unsigned char)dash[1]) || text_among(dash + 1, "posix win32")))
        *dash = '\0';
    const struct role *found = NULL;
    for (const struct role *role = roles; role < roles + COUNT(roles); role++)
        if (text_among(dash ? dash + 1 : stem, role->names))
            found = role;
    pool_free(stem);
    return found;
}

bool role_is_launcher(const char *name)
{
    return text_among(name, "ccache sccache distcc icecc buildcache");
}
