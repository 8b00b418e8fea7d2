/* Blame names the variation that makes each file differ. It is found by building again with fewer of them. */
#ifndef RBCC_VERIFY_BLAME_H
#define RBCC_VERIFY_BLAME_H

#include "verify/compare.h"

/* Finds the guilty variations of the differences whose flag is set in `suspects`. A build that fails proves
 * nothing, and so blames nothing. */
void blame_variations(struct rebuilder *rebuilder, const struct rebuild builds[2],
                      struct comparison *comparison, const bool *suspects);

#endif
