#include "wrappers/staging.h"
bool staging_run(struct job *job, struct attempt *attempt, struct result *result)
{
    return job_run(job, attempt, true, NULL, result);
}
