/* Writes out the commit of a checkout, with its submodules and its uncommitted edits. The new repository
 * borrows the old one's objects, and has its tags, but no branch, remote, hook or setting of the builder's.
 */
#ifndef RBCC_MACHINE_SOURCE_COMMIT_H
#define RBCC_MACHINE_SOURCE_COMMIT_H

#include "common/base/text.h"

#include <time.h>

struct borrowed {
    const char *repository; /* The top of the copy that borrows. */
    const char *objects;
};

struct commit_copy {
    const char *original, *tree;
    time_t epoch;
    VEC(struct borrowed) history;
    strings edits,
        absent; /* Named from the top. The second are submodules and large files that are not here. */
    strings directories; /* The copy's directories, which are not dated yet. */
};

/* `name` is that of a submodule, or empty. */
bool commit_copy_out(struct commit_copy *copy, const char *name, const char *commit);

#endif
