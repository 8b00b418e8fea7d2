/* Has rbpath clean the debug data of files that the tool has just written, if a root is in them. */
#ifndef RBCC_POSTLINK_H
#define RBCC_POSTLINK_H

#include "wrappers/attempt.h"

/* Never fails the build: the tool's output stays, and the log says why. */
void postlink_clean(const struct attempt *attempt, const strings *files);

#endif
