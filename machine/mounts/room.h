/* The room is a directory in memory that only a pinned build sees. It holds the files that are mounted over
 * the system's own, and it goes with the namespace, so nothing is left to clean up. */
#ifndef RBCC_MACHINE_MOUNTS_ROOM_H
#define RBCC_MACHINE_MOUNTS_ROOM_H

#include "machine/pins.h"

/* Mounts it at the first call. NULL on failure. */
const char *room_of(struct pins *pins);
/* Shows these contents in place of a file, which stays as it is for everyone else. */
bool room_cover(struct pins *pins, const char *path, struct span contents, mode_t mode);

#endif
