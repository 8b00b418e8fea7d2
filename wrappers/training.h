/* Leaves a description beside each instrumented object, so that its profile can be recorded. */
#ifndef RBCC_TRAINING_H
#define RBCC_TRAINING_H

#include "wrappers/job.h"

/* In place of job_run. */
bool training_run(struct job *job, struct attempt *attempt, bool capture, struct result *result);

#endif
