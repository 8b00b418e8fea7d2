/* Compares a rewritten file with the old one before it takes that one's place, so that a fault of ours is a
 * refusal. The debug data is read by libdwarf, which shares no code with the editor. */
#ifndef RBCC_RECHECK_H
#define RBCC_RECHECK_H

#include "rewriter/options.h"

/* Both spans must be writable, and their contents are destroyed. */
bool recheck_file(const char *path, struct span old, struct span new, const struct rewrite_options *options);

#endif
