/* A difference is one file on which two builds disagree, with all that is known of its cause. */
#ifndef RBCC_VERIFY_DIFFERENCE_H
#define RBCC_VERIFY_DIFFERENCE_H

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

#endif
