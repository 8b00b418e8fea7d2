/* A shortfall is something that a call had to leave undone. It is logged, and the user is told of the first.
 */
#ifndef RBCC_SHORTFALL_H
#define RBCC_SHORTFALL_H

#include "common/project/settings.h"

struct shortfalls {
    const struct settings *settings;
    bool is_probe; /* A build system is testing the tool, and would take any message for a "no". */
    const char *first;
};

/* Logs it. The first is kept for shortfalls_settle. */
void shortfalls_add(struct shortfalls *shortfalls, const char *format, ...) PRINTF(2);
/* Prints one warning, if anything was added, or leaves it for `rbpath run` to print. Under RBCC_STRICT it
 * fails instead, and removes the outputs. */
bool shortfalls_settle(const struct shortfalls *shortfalls, const strings *outputs);

#endif
