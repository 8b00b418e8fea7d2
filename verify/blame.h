/* Finds the variation that makes each file differ, by building again with fewer of them. */
#ifndef RBCC_BLAME_H
#define RBCC_BLAME_H

#include "verify/compare.h"

/* Sets each difference's `guilty` and `is_unsteady`. A build that fails blames nothing. */
void blame_variations(struct rebuilder *rebuilder, const struct rebuild builds[2],
                      struct comparison *comparison);

#endif
