/* Gives a -fprofile-use compile its profile in a private directory, so that no path of it reaches the output.
 */
#ifndef RBCC_STAGING_H
#define RBCC_STAGING_H

#include "wrappers/job.h"

/* In place of job_run. It always captures stderr. */
bool staging_run(struct job *job, struct attempt *attempt, struct result *result);

#endif
