/* A contrast is one way in which two builds of a file differ, other than by a leak that the audit finds. */
#ifndef RBCC_CONTRAST_H
#define RBCC_CONTRAST_H

#include "common/base/text.h"
#include "verify/contrast/reasons.h"

/* Strings that do not apply are NULL. */
struct contrast {
    const struct reason *reason;
    const char *member, *section;
    const char *one, *two; /* What each build has there. */
};

typedef VEC(struct contrast) contrasts;

struct sides {
    struct span bytes[2]; /* In mapped files, unless they are small. */
    const char *roots[2]; /* NULL if they are not known. */
    /* If set, it takes the members that differ, and only the archive's own differences are given. The name is
     * NULL for the contents of a compressed file. */
    void (*visit_member)(void *context, const char *name, bool is_link, const struct span bytes[2]);
    void *context;
};

/* With `leaks`, the path has already shifted everything, so only reasons that stand on their own are given.
 */
void contrast_find(struct sides sides, bool leaks, contrasts *out);
struct contrast contrast_missing(bool in_first);
struct contrast contrast_modes(unsigned one, unsigned two);

static inline struct contrast contrast_of(const struct reason *reason, const char *one, const char *two)
{
    return (struct contrast){reason, .one = one, .two = two};
}

#endif
