/* Keeps the user's counts and notes safe while gcc is given other files under their names. */
#ifndef RBCC_KEPT_FILES_H
#define RBCC_KEPT_FILES_H

#include "wrappers/cc/pgo/profiled_source.h"

struct kept_files {
    strings moved, guarded;
    int lock;
};

/* Waits for other compiles that use the same names, as x.o and x.lo do, and undoes what a killed one left. */
bool kept_files_begin(struct kept_files *kept, const profiled_sources *sources);
bool kept_files_move(struct kept_files *kept, const char *path);
/* The file stays where it is, and comes back if it is deleted. */
void kept_files_guard(struct kept_files *kept, const char *path);
void kept_files_end(const struct kept_files *kept);

#endif
