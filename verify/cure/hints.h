/* A hint is what the look of a difference says about its cause. Hints only choose which builds to try first.
 */
#ifndef RBCC_VERIFY_HINTS_H
#define RBCC_VERIFY_HINTS_H

#include "verify/difference.h"

/* Sets `evident`, `suggested` and `is_packing`, once the difference is explained. */
void hints_read(const struct span bytes[2], const struct rebuild builds[2], struct difference *difference);
/* What is likely to make a file differ that no pin cures. */
const char *hints_last_cause(const struct difference *difference);

#endif
