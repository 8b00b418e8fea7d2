/* The method that always applies, and costs most: compile again, from preprocessed text with mapped names. */
#ifndef RBCC_RECOMPILE_H
#define RBCC_RECOMPILE_H

#include "wrappers/job.h"

/* True if the job's product names a source by an alias or by its real path, where a program would load it. */
bool recompile_is_called_for(const struct job *job);
/* Prepares the second compile. `needed` becomes false if it would give what the first one gave. */
bool recompile_prepare(struct job *job, struct attempt *attempt, bool *needed);

#endif
