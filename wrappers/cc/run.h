/* Carries out a plan that is one command. */
#ifndef RBCC_RUN_H
#define RBCC_RUN_H

#include "wrappers/cc/plan.h"
#include "wrappers/output/shortfall.h"

/* Becomes the compiler. Returns only on failure. */
bool run_by_exec(const struct call *call, const struct plan *plan);
/* Runs the compiler as a child, and does what the plan says to its outputs, which are added to `written`. */
bool run_as_parent(const struct call *call, const struct plan *plan, struct shortfalls *shortfalls,
                   strings *written, int *status);
/* Prints the command instead. */
bool run_explain(const struct call *call, const struct plan *plan);

#endif
