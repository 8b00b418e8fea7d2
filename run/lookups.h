/* What a build has looked for says where a clean copy differs from the tree that the user sees. */
#ifndef RBCC_RUN_LOOKUPS_H
#define RBCC_RUN_LOOKUPS_H

#include "run/state.h"

/* Adds an event for each file that the copy lacks, each old product in it, and each file that the build
 * reached in the real tree. */
void lookups_judge(const struct run *run);

#endif
