/* What is done to the outputs of a compile: names are mapped, debug data is cleaned, and the result is
 * checked. */
#ifndef RBCC_FINISH_H
#define RBCC_FINISH_H

#include "wrappers/cc/invocation.h"
#include "wrappers/output/shortfall.h"

bool finish_files(const struct invocation *invocation, const strings *files, struct shortfalls *shortfalls);
/* Finishes an output that went to stdout. */
struct span finish_printed(const struct invocation *invocation, struct span output,
                           struct shortfalls *shortfalls);

#endif
