/* Compiles a copy of a source, in which rbpath has sorted the tables. */
#ifndef RBCC_SORTED_H
#define RBCC_SORTED_H

#include "wrappers/job.h"

/* If the source has no tables, the job goes on without DO_SORT. */
bool sorted_make(struct job *job);
bool sorted_substitute(struct job *job, struct attempt *attempt);

#endif
