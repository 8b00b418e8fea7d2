/* The epoch is the one date that a build and its archives get in place of the clock's and the files' own. */
#ifndef RBCC_COMMON_PROJECT_EPOCH_H
#define RBCC_COMMON_PROJECT_EPOCH_H

#include "common/base/text.h"
#include "common/project/channel.h"

#include <stdint.h>

struct epoch {
    int64_t seconds;
    const char *origin; /* Where it came from, in words. */
    bool is_fallback;   /* Nothing gave a date, and the user should be told. */
};

/* The epoch comes from the variable, else debian/changelog, else the commit. It is never the date of a file,
 * which differs between clones. `root` may be NULL. */
bool epoch_find(const char *root, struct epoch *epoch);
/* Tells the user on stderr if it is the fallback. */
void epoch_mention_fallback(const struct epoch *epoch);
/* The top of the nearest git checkout that tracks `root`, or NULL. */
const char *epoch_checkout(const char *root);

#endif
