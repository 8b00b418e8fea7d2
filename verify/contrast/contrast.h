/* A contrast is one way in which two builds of a file differ, other than by a leak that the audit finds. */
#ifndef RBCC_CONTRAST_H
#define RBCC_CONTRAST_H

#include "verify/contrast/sides.h"

/* With `leaks`, the path has already shifted everything, so only reasons that stand on their own are given.
 */
void contrast_find(struct sides sides, bool leaks, contrasts *out);
struct contrast contrast_missing(bool in_first);
struct contrast contrast_modes(unsigned one, unsigned two);

#endif
