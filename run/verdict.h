/* The verdict of a run is made from its events alone. It gives the closing lines, and decides RBCC_STRICT,
 * whether artifacts leave a clean copy, and whether a record is written. */
#ifndef RBCC_RUN_VERDICT_H
#define RBCC_RUN_VERDICT_H

#include "machine/pins.h"
#include "run/events.h"

enum verdict {
    VERDICT_CLEAN,  /* There may still be something to say. */
    VERDICT_LEAKS,  /* Something that no pin promised to hold has got through. */
    VERDICT_FAILED, /* A pin has not held. */
};

enum verdict verdict_of(const struct events *events, const struct pins *pins);
/* The lines for the user, each with its cure. `has_artifacts` says whether the user has named what is
 * shipped. */
const char *verdict_text(const struct events *events, const struct pins *pins, bool has_artifacts);

#endif
