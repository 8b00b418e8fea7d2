/* An archive that is written into a pipe may be stored, as by `tar c | gzip >x`, or be a copy on its way, as
 * in `tar c | tar x`. A copy must keep its dates, or make would miss an edit. The programs that read the pipe
 * tell which. */
#ifndef RBCC_WRAPPERS_PINNED_PIPE_END_H
#define RBCC_WRAPPERS_PINNED_PIPE_END_H

#include "common/base/text.h"

enum pipe_end { PIPE_STORED, PIPE_UNPACKED, PIPE_UNKNOWN };

/* For the pipe that is our stdout. It waits until the shell has started the reader, whose name is left in
 * `reader`. */
enum pipe_end pipe_end_find(const char **reader);

#endif
