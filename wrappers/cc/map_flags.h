/* The -f*-prefix-map flags of one run of the compiler. */
#ifndef RBCC_MAP_FLAGS_H
#define RBCC_MAP_FLAGS_H

#include "wrappers/cc/names/spelling.h"
#include "wrappers/cc/plan.h"

/* True if the caller's maps must leave the command line, because the compiler would reject or misread them.
 */
bool map_flags_replace_own(const struct call *call, const struct plan *plan);
/* Flags in `before` lose to the caller's, and those in `after` are for names that only we use. Returns the
 * debug prefixes for those names. */
map map_flags_add(const struct spelling *spelling, const struct plan *plan, strings *before, strings *after);

#endif
