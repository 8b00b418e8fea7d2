/* tar, gzip, zip, jar and cpio, under the pin `archives`. The real tool packs, and the rewriter then brings
 * what it wrote to the norm. */
#ifndef RBCC_WRAPPERS_PINNED_PACKER_H
#define RBCC_WRAPPERS_PINNED_PACKER_H

#include "common/os/process.h"

/* Gives the tool's wait status, or does not return. */
bool packer_run(const char *tool, struct command *command, int *status);

#endif
