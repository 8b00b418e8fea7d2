/* The macros that a build wrote into headers, such as config.h, with a root in their values. */
#ifndef RBCC_HEADERS_H
#define RBCC_HEADERS_H

#include "audit/finding.h"

/* Appends those in a tree that was at `root` when it was built. */
void headers_read(const char *directory, const char *root, defines *out);
/* Appends those under the roots that exist here. A tree is read once, when it is first asked for, and the
 * strings last as long as the process. */
void headers_add_defines(const strings *roots, defines *out);

#endif
