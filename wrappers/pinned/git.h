/* git, in a linked worktree that has submodules. Their files point at each other by relative paths, which
 * lead nowhere from the pinned place, and git writes more of them. So it runs under the tree's real name. */
#ifndef RBCC_WRAPPERS_PINNED_GIT_H
#define RBCC_WRAPPERS_PINNED_GIT_H

#include "common/os/process.h"

/* Returns only on failure. */
bool git_run(struct command *command, int *status);

#endif
