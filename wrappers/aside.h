/* Keeps the user's counts and notes safe while gcc is given other files under their names. */
#ifndef RBCC_ASIDE_H
#define RBCC_ASIDE_H

#include "wrappers/profiled.h"

struct asides {
    strings moved, guarded;
    int lock;
};

/* Waits for other compiles that use the same names, as x.o and x.lo do, and undoes what a killed one left. */
void aside_begin(struct asides *asides, const profiled_sources *sources);
bool aside_move(struct asides *asides, const char *path);
/* The file stays where it is, and comes back if it is deleted. */
void aside_guard(struct asides *asides, const char *path);
void aside_end(const struct asides *asides);

#endif
