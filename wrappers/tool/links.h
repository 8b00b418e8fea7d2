/* Directories of links to rbcc under the real tools' names, for `rbpath run`. A build system may record such
 * a link, so a directory's name depends only on what is in it, and it stays for later runs. Each lies outside
 * `root`, which may be NULL. */
#ifndef RBCC_LINKS_H
#define RBCC_LINKS_H

#include "common/project/roots.h"
#include "wrappers/tool/role.h"

/* Sets of tools, with a bit for each tool_kind. */
enum {
    LINKS_TO_COMPILERS = 1 << KIND_C | 1 << KIND_CXX | 1 << KIND_FORTRAN,
    LINKS_TO_TOOLCHAIN = LINKS_TO_COMPILERS | 1 << KIND_ASSEMBLER | 1 << KIND_LINKER,
};

/* The set of tools that a build with these roots needs wrapped. */
unsigned links_needed(const struct roots *roots);
/* A directory with a link for each such tool on PATH; or NULL. */
const char *links_for_path(const struct role *roles, const char *root, unsigned kinds);
/* Gives a directory that has links under these space-separated names, or NULL. */
const char *links_for_names(const char *root, const char *names);
/* The same, where a link wraps the tool of its name that lies beside `real`. */
const char *links_pinned(const char *root, const char *real, const char *names);
/* Reroutes a command such as "/opt/x/bin/gcc -m32", which PATH cannot reach. Returns it, changed or not; or
 * NULL. */
const char *links_for_command(const struct role *roles, const char *root, const char *command);

#endif
