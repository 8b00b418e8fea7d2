/* A compressor, under the pin `archives`, pins the archive that it reads: one that comes through a pipe, or a
 * file that this run has made. */
#ifndef RBCC_WRAPPERS_PINNED_COMPRESSOR_H
#define RBCC_WRAPPERS_PINNED_COMPRESSOR_H

#include "common/os/process.h"

bool compressor_is(const char *name);
/* Gives the compressor's wait status, or does not return. */
bool compressor_run(struct command *command, int *status);

#endif
