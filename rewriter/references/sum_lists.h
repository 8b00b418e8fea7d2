/* Replaces a file together with the lists that hold its sums. The lists' directories are locked against
 * another run, and each list's next text is on the disk first, so that the run after a kill can complete the
 * change. */
#ifndef RBCC_REWRITER_REFERENCES_SUM_LISTS_H
#define RBCC_REWRITER_REFERENCES_SUM_LISTS_H

#include "common/base/checksum.h"
#include "common/os/replace.h"

struct sum_change {
    const char *path;
    struct replacement *replacement;
    bool (*commit)(struct replacement *, const void *);
    const void *context;
    const char *old[CHECKSUM_KINDS], *new[CHECKSUM_KINDS];
    strings lists; /* The lists to edit, and the lists that hold their sums. */
};

bool sum_lists_change(const struct sum_change *change);
/* If the file is a list's next text that a killed run has left, applies or drops it. */
bool sum_lists_is_next_text(const char *path);
void sum_lists_finish(const char *path);
/* True if a line that gives this name is about another file with the same bytes as `path`. */
bool sum_lists_mean_another(const char *list, const char *name, const char *path);

#endif
