/* A role is what a program's name says about it: which kind of tool it is, and which driver wraps it. */
#ifndef RBCC_ROLE_H
#define RBCC_ROLE_H

#include "common/base/text.h"

struct tool;

struct driver {
    /* Plain data, or NULL on failure. Nothing is built. */
    const void *(*plan)(const struct tool *tool);
    /* Gives the tool's wait status. Does not return if the tool is all there is to run. */
    bool (*run)(const void *plan, int *status);
    /* Prints the plan, and the commands that `run` would start. */
    bool (*explain)(const void *plan);
};

enum tool_kind {
    KIND_C,
    KIND_CXX,
    KIND_FORTRAN,
    KIND_ASSEMBLER,
    KIND_LINKER,
    KIND_YACC,
    KIND_FLEX,
    KIND_RE2C,
    KIND_GPERF,
    /* The names of the kinds above may have a target in front, as in arm-none-eabi-gcc. Those below may not.
     */
    KIND_GENERATOR,
    KIND_BUILDER, /* It starts other tools, which must be wrapped too. */
};

/* A table of roles ends with an empty row. Its first row is the C compiler. */
struct role {
    const char *names; /* Real tools' names, without target or version. The first is the default. */
    const struct driver *driver;
    enum tool_kind kind;
    const char *wrapper;  /* Our name for it, or NULL if it is reached only through links. */
    const char *variable; /* Names the real tool behind that wrapper. */
    const void *details;  /* Only the role's driver reads these. */
};

/* Gives the role of `rbcc` or one of its siblings; else NULL. */
const struct role *role_of_wrapper(const struct role *roles, const char *name);
/* Gives the role of a name such as `gcc`, `clang-16` or `aarch64-linux-gnu-g++`; else NULL. */
const struct role *role_of_tool(const struct role *roles, const char *name);
/* ccache and others that take a compiler as their first argument. */
bool role_is_launcher(const char *name);

static inline bool role_compiles(const struct role *role)
{
    return role->kind <= KIND_FORTRAN;
}

#endif
