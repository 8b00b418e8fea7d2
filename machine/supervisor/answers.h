/* The supervisor's answers to the system calls that it stands in for. */
#ifndef RBCC_MACHINE_SUPERVISOR_ANSWERS_H
#define RBCC_MACHINE_SUPERVISOR_ANSWERS_H

#include "machine/supervisor/caller.h"

/* getdents64, or the older getdents. */
void answer_listing(const struct caller *caller, bool is_older_call);
/* uname. `pinned_host` names the namespace in which the host is pinned, as /proc does; it may be NULL. */
void answer_uname(const struct caller *caller, const char *pinned_host);
/* rt_sigaction, where it sets the handler of SIGCHLD. */
void answer_child_handler(const struct caller *caller);
/* The name of a process's UTS namespace, or "". */
const char *answer_host_namespace(pid_t process);

#endif
