/* The two builds of one file, and the form in which a way that they differ is noted. */
#ifndef RBCC_CONTRAST_SIDES_H
#define RBCC_CONTRAST_SIDES_H

#include "common/base/text.h"
#include "verify/contrast/reasons.h"

/* Strings that do not apply are NULL. */
struct contrast {
    const struct reason *reason;
    const char *member, *section;
    const char *one, *two; /* What each build has there. */
    int64_t new_owner;     /* Of an archive's member in the second build, if it differs; else 0. */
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

static inline struct contrast contrast_of(const struct reason *reason, const char *one, const char *two)
{
    return (struct contrast){reason, .one = one, .two = two};
}

#endif
