/* The leftovers of a build are the processes that still run when its command has ended. Under the path pin
 * none may stay: a server that kept this tree at the place would build it for the next project. */
#ifndef RBCC_RUN_LEFTOVERS_H
#define RBCC_RUN_LEFTOVERS_H

#include "run/events.h"

/* Sends the signal to all that descend from this process. If `events` is set, it is told of each, and of the
 * files that each is writing. */
void leftovers_signal(int signal, const struct events *events);

#endif
