/* What verify does before its first build: it finds the tree to copy, and refuses what would give a false
 * verdict. */
#ifndef RBCC_VERIFY_PREPARATION_H
#define RBCC_VERIFY_PREPARATION_H

#include "common/project/roots.h"
#include "verify/rebuild.h"

/* `top` is the directory to copy, which holds the root. The rebuilder's command is set. */
bool preparation_make(struct rebuilder *rebuilder, const struct roots *roots, const char *top,
                      const strings *siblings);
/* A file that is under version control is source, even if it is a program. */
bool preparation_is_tracked(const char *root, const char *name);
/* After a build: fails if a product lay in the tree, and the build did not make it again. */
bool preparation_check_stale(const struct rebuilder *rebuilder, const struct rebuild *build,
                             const strings *globs);

#endif
