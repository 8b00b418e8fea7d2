/* Questions to git about a checkout. */
#ifndef RBCC_MACHINE_SOURCE_GIT_H
#define RBCC_MACHINE_SOURCE_GIT_H

#include "common/base/text.h"

struct repository {
    const char *top;
    bool is_copy; /* The builder's own settings then count for nothing. */
};

struct tag {
    const char *name, *commit;
    bool is_annotated;
};

typedef VEC(struct tag) tags;

/* `words` are separated by spaces, and `more` follow as they are. `more` and `said` may be NULL. */
bool git_run_in(struct repository repository, const char *words, const strings *more, struct buffer *said);
/* The first line of the answer to `words` and `last`, which may be NULL. NULL if git fails or says nothing.
 */
const char *git_ask(struct repository repository, const char *words, const char *last);
/* Where the source can be had, without a user's name or password; NULL if that is only a directory. */
const char *git_address(struct repository repository);
/* The tags that `git describe` would use, with or without --tags, and those on the same commits. */
tags git_nearest_tags(struct repository repository);
/* Has a copy describe its commit by these tags, as far as its history goes. Appends those that it cannot
 * have. */
bool git_adopt_tags(struct repository copy, const tags *wanted, strings *lacking);

#endif
