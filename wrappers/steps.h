/* Splits a command into one for each source, and a link. */
#ifndef RBCC_STEPS_H
#define RBCC_STEPS_H

#include "wrappers/job.h"

bool steps_run(struct job *job, int *status);

#endif
