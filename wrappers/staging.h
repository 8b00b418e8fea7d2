/* Gives a -fprofile-use compile its profile: the recorded one, or the caller's under a name without a path.
 */
#ifndef RBCC_STAGING_H
#define RBCC_STAGING_H

#include "wrappers/job.h"

/* In place of job_run. */
bool staging_run(struct job *job, struct attempt *attempt, bool capture, struct result *result);

#endif
