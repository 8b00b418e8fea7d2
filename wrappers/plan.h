/* Decides how a call of a compiler is made reproducible. A plan is plain data; nothing is run to make it. */
#ifndef RBCC_PLAN_H
#define RBCC_PLAN_H

#include "wrappers/facts.h"

struct plan {
    facts set;     /* The facts, and the methods that follow from them. */
    strings notes; /* What was decided, and why. */
};

struct plan plan_make(const struct call *call);

/* True if the plan is one command, with nothing to do before or after it. */
static inline bool plan_is_one_command(const struct plan *plan)
{
    return !(plan->set & (DO_STEPS | DO_ALIAS | DO_CHECK | DO_PREPROCESS | DO_FILTER | DO_RELATIVE_OUTPUT |
                          DO_REWRITE | DO_SORT | DO_STAGE_PROFILE | DO_DESCRIBE));
}

#endif
