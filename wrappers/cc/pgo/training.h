/* Leaves a description beside each instrumented object, so that its profile can be recorded. */
#ifndef RBCC_TRAINING_H
#define RBCC_TRAINING_H

#include "wrappers/cc/args/call.h"

struct training;

/* Adds to the compiler's environment. NULL on failure. */
struct training *training_new(const struct call *call, strings *environment);
bool training_begin(struct training *training);
/* While the compile's aliases are still open. */
void training_end(struct training *training, bool compiled);

#endif
