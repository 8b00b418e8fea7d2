/* Decides what to run for a call of a compiler. A plan is plain data; nothing is run to make it. */
#ifndef RBCC_PLAN_H
#define RBCC_PLAN_H

#include "wrappers/call.h"

struct plan {
    struct command command;
    strings cleaned; /* Outputs whose debug data is rewritten afterwards, if the command writes them. */
    map rules;       /* For that. */
    strings notes;   /* What was decided, and why. */
};

bool plan_make(struct plan *plan, const struct call *call);

#endif
