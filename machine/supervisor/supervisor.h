/* The supervisor traces a pinned build. It answers a few system calls, and exchanges a few programs for rbcc
 * as they start. A traced call cannot be interrupted, static and 32-bit programs are served like any other,
 * and the kernel kills the build if the supervisor dies. */
#ifndef RBCC_MACHINE_SUPERVISOR_SUPERVISOR_H
#define RBCC_MACHINE_SUPERVISOR_SUPERVISOR_H

#include "common/project/channel.h"

#include <sys/types.h>

/* Starts to trace a child, and all that it will start. False, with errno set, if the system forbids that. */
bool supervisor_attach(pid_t child);
/* Deals with what waitpid has said of any process. */
void supervisor_serve(pid_t process, int status, program_classifier *classify);
/* Call this in a traced process that is about to become the build. */
bool supervisor_join(struct terms *terms);

#endif
