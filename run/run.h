/* `rbpath run`: starts a build under the wrappers and the pins, and then checks what it made. */
#ifndef RBCC_RUN_RUN_H
#define RBCC_RUN_RUN_H

#include "common/base/text.h"

struct run_request {
    strings command;
    strings pins;       /* Added to those of the settings. */
    strings artifacts;  /* Globs, in place of those of the settings. */
    const char *record; /* Where to write the release record, or NULL. */
    bool is_for_verify; /* verify judges the artifacts itself, so there is no closing check, and the record
                           omits them. */
    const char *place;  /* Where the path pin shows the tree; NULL for the default. */
};

/* Gives a wait status: the build's, unless it could not start, or RBCC_STRICT fails it. Says why on stderr.
 */
int run_build(const struct run_request *request);

#endif
