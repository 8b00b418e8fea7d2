/* Hands work to rbpath, which has the libraries that rbcc does not load. */
#ifndef RBCC_RBPATH_H
#define RBCC_RBPATH_H

#include "common/os/parallel.h"

/* Gathers what it prints. With OUTCOME_ERROR, its message is the error. */
enum outcome rbpath_ask(const strings *arguments, struct buffer *said);

#endif
