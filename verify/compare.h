/* Compares what two builds made, and explains each difference. */
#ifndef RBCC_COMPARE_H
#define RBCC_COMPARE_H

#include "verify/difference.h"

struct comparison {
    size_t compared;
    strings left_out;                   /* The files that were taken for bookkeeping. */
    VEC(struct difference) differences; /* Objects first. */
    strings profile_changes;            /* The lines that `rbpath profile diff` would print. */
};

/* Without globs, everything counts but the build system's bookkeeping. */
bool compare_builds(const struct rebuild builds[2], const char *source, const strings *globs,
                    struct comparison *out);
/* NULL if the file does not differ. */
const struct difference *compare_find(const struct comparison *comparison, const char *name);
bool compare_is_same(const struct rebuild *first, const struct rebuild *other, const char *name);
/* A link's bytes are its target. Unmap those of a regular file. */
bool compare_read(const char *path, mode_t mode, struct span *bytes);
/* Explains how two contents differ. `leaks` has been filled in. */
void compare_explain(struct sides sides, struct difference *difference);

#endif
