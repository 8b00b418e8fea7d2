/* The keeper is the process between `rbpath run` and a pinned build. It stays outside the namespaces, and
 * holds and answers what the pins need until the build's last process has ended. That may be long after the
 * run: a server that the build leaves behind neither holds the run up nor loses its view of the machine. */
#ifndef RBCC_RUN_KEEPER_H
#define RBCC_RUN_KEEPER_H

#include "machine/pins.h"
#include "machine/supervisor/supervisor.h"

/* Replaces the calling process by the build. It returns only on failure, with the status to exit with. */
typedef int keeper_start(void *context, const struct supervisor *supervisor);

/* Gives the build's wait status. False if the build did not start; the status is then the one to exit with.
 */
bool keeper_run(struct pins *pins, keeper_start *start, void *context, int *status);

#endif
