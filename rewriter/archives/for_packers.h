/* The rewriter's side of the pin `archives`. A packer's wrapper starts rbpath for it, and the supervisor says
 * what that packer was asked for. */
#ifndef RBCC_REWRITER_ARCHIVES_FOR_PACKERS_H
#define RBCC_REWRITER_ARCHIVES_FOR_PACKERS_H

#include "common/os/parallel.h"

/* Pins the file of that name; or, if `is_stream`, what stdin holds, and writes that to stdout. The outcome is
 * OUTCOME_FINDINGS if it has written a stream, and OUTCOME_ERROR if it has told the run of a refusal. */
enum outcome for_packers_pin(const char *name, bool is_stream);

#endif
