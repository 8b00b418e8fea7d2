/* A guard stands between a rewrite and the files that it replaces. references/ has the one that there is. It
 * is reached through these pointers so that the pass after a link, which needs none, loads none of its
 * libraries. */
#ifndef RBCC_REWRITER_GUARD_H
#define RBCC_REWRITER_GUARD_H

#include "common/os/replace.h"

struct guard {
    /* Fails, with the cure, if something else refers to the bytes of the file that has these names. */
    bool (*allows)(struct guard *guard, const strings *names);
    /* Has `commit` put the replacement in place, and brings the lists of its sums up to date. Each list gets
     * a line in `said`. */
    bool (*replace)(struct guard *guard, const strings *names, struct replacement *replacement,
                    bool (*commit)(struct replacement *, const void *), const void *context,
                    struct buffer *said);
};

#endif
