/* A caller is a thread of the build that waits in a system call for the supervisor's answer. */
#ifndef RBCC_MACHINE_SUPERVISOR_CALLER_H
#define RBCC_MACHINE_SUPERVISOR_CALLER_H

#include "common/base/text.h"

#include <stdint.h>
#include <sys/types.h>

struct caller {
    int listener;
    uint64_t id;
    pid_t thread;
    bool is_32_bit;
    uint64_t arguments[3];
};

/* A copy of one of a thread's descriptors, which shares its position; or -1. `thread` becomes the first
 * thread of its process. */
int caller_descriptor(pid_t *thread, int number);
bool caller_read(const struct caller *caller, uint64_t address, void *out, size_t size);
/* False if the caller no longer waits, or its memory cannot be written. */
bool caller_write(const struct caller *caller, uint64_t address, struct span bytes);
/* `result` is what the call returns, or a negative errno. False if a signal has taken the caller away. */
bool caller_answer(const struct caller *caller, int64_t result);
/* Lets the kernel carry the call out after all. */
void caller_let_pass(const struct caller *caller);

#endif
