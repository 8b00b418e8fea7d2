/* The supervisor answers a few system calls for a pinned build: those that list a directory, name the kernel
 * and set the handler of SIGCHLD. The kernel hands them over, so static and 32-bit programs are served too,
 * and no other call costs anything. */
#ifndef RBCC_MACHINE_SUPERVISOR_SUPERVISOR_H
#define RBCC_MACHINE_SUPERVISOR_SUPERVISOR_H

#include "machine/pins.h"

struct supervisor {
    int ends[2]; /* A socket between the build and the process that stays outside; -1 if no pin needs this. */
    int listener; /* Readable when a call waits; or -1. */
    const char *pinned_host;
};

/* Before the build's process is made. */
bool supervisor_open(struct supervisor *supervisor, const struct pins *pins);
/* In that process, as its last step. It waits for supervisor_attach. */
bool supervisor_submit(const struct supervisor *supervisor, const struct pins *pins);
/* In the process outside. It returns when the build has submitted, or has ended. */
void supervisor_attach(struct supervisor *supervisor, const struct pins *pins, int build);
/* Answers one call. Once no one does, those calls fail, so this must go on until the build's last process has
 * ended. */
void supervisor_serve(const struct supervisor *supervisor);

#endif
