/* An invocation is the command that a plan makes of the caller's command line. */
#ifndef RBCC_INVOCATION_H
#define RBCC_INVOCATION_H

#include "wrappers/cc/names/spelling.h"
#include "wrappers/cc/plan.h"

struct invocation {
    const struct call *call;
    const struct plan *plan;
    struct cmdline line;   /* The caller's words, edited. */
    strings before, after; /* Our words around them. */
    strings environment;
    struct spelling spelling;
    const char *output;   /* The output's name, as the compiler gets it. */
    const char *unsorted; /* Why tables could not be put in order, or NULL. */
    map debug_names;      /* What the debug maps make of the names that the compiler is given. */
};

/* Even after a failure, the invocation holds descriptors and files until spelling_end. */
bool invocation_start(struct invocation *invocation, const struct call *call, const struct plan *plan);
bool invocation_command(const struct invocation *invocation, struct command *command);

#endif
