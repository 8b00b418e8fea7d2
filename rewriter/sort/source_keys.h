/* Finds the order of a table's rows in C source. */
#ifndef RBCC_SORT_SOURCE_KEYS_H
#define RBCC_SORT_SOURCE_KEYS_H

#include "rewriter/sort/source_values.h"

/* For each place, the row that belongs there; NULL on failure. `movable` rows come before the terminator. */
size_t *source_keys_order(const struct c_source *source, const struct constants *constants,
                          const struct order *order, const c_ranges *rows, const strings *members,
                          size_t *movable);

#endif
