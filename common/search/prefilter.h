/* The prefilter finds, in one pass, the places where any of many strings may start. It compares four bytes of
 * each. */
#ifndef RBCC_PREFILTER_H
#define RBCC_PREFILTER_H

#include "common/base/text.h"

enum { PREFILTER_BYTES = 4, PREFILTER_GROUPS = 8, PREFILTER_IDS = 64 };

/* A zeroed one finds nothing. */
struct prefilter {
    uint64_t ids[PREFILTER_BYTES][256];
    uint8_t groups_by_low[PREFILTER_BYTES][16],
        groups_by_high[PREFILTER_BYTES]
                      [16]; /* These tables are indexed by the low and the high half of a byte. */
};

/* The strings of one group blur each other in the first test, so those with common bytes should stay apart.
 */
void prefilter_add(struct prefilter *filter, unsigned id, unsigned group, struct span text, bool any_case);
/* The next such place, or the end. `ids` gets a bit for each string that may start there. */
size_t prefilter_next(const struct prefilter *filter, struct span bytes, size_t at, uint64_t *ids);

#endif
