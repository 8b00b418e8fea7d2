/* `rbpath run`: starts a build under the wrappers and the pins, and then checks what it made. */
#ifndef RBCC_RUN_RUN_H
#define RBCC_RUN_RUN_H

#include "run/state.h"

/* Gives a wait status: the build's, unless it could not start or its verdict fails it. Says why on stderr. */
int run_build(const struct run_request *request);

/* A release takes the steps of run_build one at a time. This one finds the roots and the pins, and changes
 * nothing. */
bool run_plan(struct run *run, const struct run_request *request);
/* Makes the clean copy, if there is to be one, and enters it. */
bool run_prepare(struct run *run);
/* Builds, and makes the verdict. False if the build did not start. */
bool run_execute(struct run *run, int *status);
/* Prints the verdict, and gives the status of the run. */
int run_judge(const struct run *run, int status);
/* After a failure, a clean copy stays, and the user is told where. */
void run_end(const struct run *run, bool keeps_copy);

#endif
