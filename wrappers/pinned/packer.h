/* tar, cpio, zip and jar, under the pin `archives`. What is written decides: a file is pinned, and a pipe is
 * left to the compressor that may read it. */
#ifndef RBCC_WRAPPERS_PINNED_PACKER_H
#define RBCC_WRAPPERS_PINNED_PACKER_H

#include "common/os/process.h"

/* Gives the packer's wait status, or does not return. */
bool packer_run(struct command *command, int *status);

#endif
