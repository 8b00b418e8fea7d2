/* Has rbpath clean the debug data of a file that the tool has just written, if a root is in it. */
#ifndef RBCC_POSTLINK_H
#define RBCC_POSTLINK_H

#include "common/roots.h"

/* Never fails the build: the tool's output stays, and the log says why. */
void postlink_clean(const struct settings *settings, const map *rules, const strings *files);

#endif
