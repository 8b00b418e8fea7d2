/* Compares what two builds made, and explains each difference. */
#ifndef RBCC_COMPARE_H
#define RBCC_COMPARE_H

#include "audit/scan.h"
#include "verify/contrast/contrast.h"
#include "verify/rebuild.h"

struct difference {
    const char *name;
    struct scan leaks; /* The audit of the first build's file. */
    contrasts others;
    strings objects;    /* Differing objects that hold the same leaks, and so probably brought them. */
    bool only_inherits; /* They account for every leak. */

    aspect_set guilty; /* Each of these alone makes it differ. */
    aspect_set guilty_together;
    bool is_unsteady; /* It differs with nothing varied. */
};

struct comparison {
    size_t compared, bookkeeping;
    VEC(struct difference) differences; /* Objects first. */
    strings profile_changes;            /* As `rbpath profile diff` prints them. */
};

/* Without globs, everything counts but the build system's bookkeeping. */
bool compare_builds(const struct rebuild builds[2], const strings *globs, struct comparison *out);
bool compare_is_same(const struct rebuild *first, const struct rebuild *other, const char *name);
/* A link's bytes are its target. Unmap those of a regular file. */
bool compare_read(const char *path, mode_t mode, struct span *bytes);
/* Explains how two contents differ. `leaks` has been filled in. */
void compare_explain(struct sides sides, struct difference *difference);

#endif
