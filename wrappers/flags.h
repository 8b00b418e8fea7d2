/* Turns one list of rules into the -f*-prefix-map flags that give the same result on every compiler. */
#ifndef RBCC_FLAGS_H
#define RBCC_FLAGS_H

#include "wrappers/call.h"

/* Our rules as plain prefixes, shortest first, less those that the caller's own maps of this kind override.
 */
map flags_prefixes(const struct call *call, unsigned kind);
/* The caller's own maps of this kind, weakest first. */
map flags_own_maps(const struct call *call, unsigned kind);
/* The kinds of map that a compiler's argument sets, or 0. */
unsigned flags_kinds_of(const struct argument *argument);
void flags_sort(map *prefixes);
/* True if a map of either kind applies to a path, or to what is inside it. */
bool flags_change(const struct call *call, const char *path);
/* Appends the flags for the prefixes that can be expressed. */
void flags_add(const struct call *call, unsigned kind, const map *prefixes, strings *flags);

#endif
