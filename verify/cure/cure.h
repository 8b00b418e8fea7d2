/* The cure is the fewest pins under which two builds agree. It is found by building, so it is known to work.
 */
#ifndef RBCC_VERIFY_CURE_H
#define RBCC_VERIFY_CURE_H

#include "verify/compare.h"

struct cure {
    bool is_tried; /* Some pair of builds under `rbpath run` has come to its end. */
    bool helps;    /* It cures at least one file. With no pins, the wrappers alone do. */
    aspect_set pins;
    strings artifacts;    /* The archives that the pin `archives` must be told of. */
    strings remaining;    /* The files that still differ. */
    const char *obstacle; /* Why the last pair that failed did, or NULL. */
};

/* Finds the cure, and blames each difference on a variation. `globs` select what is compared. */
void cure_find(struct rebuilder *rebuilder, const struct rebuild builds[2], const strings *globs,
               struct comparison *comparison, struct cure *cure);

#endif
