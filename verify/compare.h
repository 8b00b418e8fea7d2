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

    aspect_set evident;   /* Variations whose own values stand in the file. */
    aspect_set suggested; /* The pins that its look suggests; 0 if it suggests none. */
    bool is_vague; /* It holds a date, but not one that shows the clock, so the suggestion proves nothing. */
    bool is_packing; /* It is an archive, and only the description of its members differs. */

    aspect_set guilty; /* Each of these alone makes it differ. */
    aspect_set guilty_together;
    bool is_unsteady;     /* It differs with nothing varied. */
    bool is_chance;       /* And only now and then, so that a build in which it agrees proves nothing. */
    bool is_file_systems; /* It differs because one build lay on another kind of file system. */
};

struct comparison {
    size_t compared;
    strings left_out;                   /* As bookkeeping. */
    VEC(struct difference) differences; /* Objects first. */
    strings profile_changes;            /* As `rbpath profile diff` prints them. */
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
