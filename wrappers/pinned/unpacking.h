/* An archive that a build packs and unpacks again is a copy. If its files came out with the epoch, make would
 * take an edited source for an old one. */
#ifndef RBCC_WRAPPERS_PINNED_UNPACKING_H
#define RBCC_WRAPPERS_PINNED_UNPACKING_H

#include "common/os/process.h"
#include "wrappers/pinned/packing.h"

#include <sys/stat.h>

/* Notes that this run has pinned an archive. If it is a whole file, `archive` describes that, and the tool's
 * own version of it is moved from `original` to be kept. */
void unpacking_remember(const struct stat *archive, const char *original);
/* Runs a tool that unpacks. Gives its wait status, or does not return. */
bool unpacking_run(const struct packing *packing, struct command *command, int *status);

#endif
