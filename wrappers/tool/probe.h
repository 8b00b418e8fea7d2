/* A probe is a small trial run that shows what a tool can do. Its result is cached under the tool's identity.
 */
#ifndef RBCC_PROBE_H
#define RBCC_PROBE_H

#include "wrappers/tool/tool.h"

enum ability {
    CAN_MAP_DEBUG = 1 << 0,
    CAN_MAP_MACROS = 1 << 1,
    CAN_NEST_MAPS = 1 << 2, /* A longer map, given later, beats a shorter one. */
    CAN_MAP_FILES = 1 << 3, /* bison's flag reaches all C and C++ output. */
    IS_GCC = 1 << 4,
    IS_CLANG = 1 << 5,
    IS_TCC = 1 << 6,
    IS_BISON = 1 << 7,
    CAN_SEE_ALIASES =
        1 << 8,        /* A script that closes descriptors cannot, and nor can anything without /proc. */
    CAN_MOVE = 1 << 9, /* Left to itself, it looks for nothing in its working directory. */
    DROPS_LEADING_DOT = 1 << 10, /* It drops a leading ./ from a mapped __FILE__. */
    CAN_MAP_BUILTIN = 1 << 11,   /* The macro map reaches __builtin_FILE(). */
};

struct abilities {
    bool known;          /* False if the probe itself failed. */
    const char *failure; /* Why it did. */
    unsigned can;
    unsigned version;   /* The major one, of a compiler. */
    const char *detail; /* A compiler's full version; the m4 that bison runs. */
};

/* A tool that fails even the plainest use can do nothing, and that is not cached. */
struct abilities probe_compiler(const struct tool *tool, bool fortran);
struct abilities probe_yacc(const struct tool *tool);

#endif
