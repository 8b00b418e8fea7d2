/* The keeper is the process between `rbpath run` and the build. It stays outside the namespaces, is the
 * supervisor if the pins need one, and cleans up even if the run is killed. */
#ifndef RBCC_RUN_KEEPER_H
#define RBCC_RUN_KEEPER_H

#include "machine/pins.h"
#include "machine/supervisor/supervisor.h"
#include "run/events.h"

struct keeper_job {
    struct pins *pins;
    const struct events *events;
    program_classifier *classify;
    /* In the process that becomes the build, once it is pinned. It may edit the command. */
    bool (*prepare)(struct command *command, const struct pins *pins);
    struct command command;
};

/* Gives the build's wait status. False if the build did not start; the status is then the one to exit with.
 */
bool keeper_run(const struct keeper_job *job, int *status);

#endif
