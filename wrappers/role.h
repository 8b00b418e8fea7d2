/* What a program's name says about it. */
#ifndef RBCC_ROLE_H
#define RBCC_ROLE_H

#include "common/text.h"

enum trade { TRADE_C, TRADE_FORTRAN, TRADE_YACC, TRADE_FLEX, TRADE_RE2C, TRADE_GPERF };

struct role {
    const char *wrapper;  /* Our name for it, or NULL if it is reached only through links. */
    const char *variable; /* Names the real tool. */
    const char *names;    /* Real tools' names, without target or version. The first is the default. */
    enum trade trade;
};

/* For `rbcc` and its siblings; else NULL. */
const struct role *role_of_wrapper(const char *name);
/* For `gcc`, `clang-16`, `aarch64-linux-gnu-g++` and the like; else NULL. */
const struct role *role_of_tool(const char *name);
/* ccache and others that take a compiler as their first argument. */
bool role_is_launcher(const char *name);

static inline bool role_compiles(const struct role *role)
{
    return role->trade == TRADE_C || role->trade == TRADE_FORTRAN;
}

#endif
