/* The supervisor's answers to the system calls at which it stops the build. */
#ifndef RBCC_MACHINE_SUPERVISOR_ANSWERS_H
#define RBCC_MACHINE_SUPERVISOR_ANSWERS_H

#include "machine/supervisor/tracee.h"

#include <seccomp.h>

enum { NO_ARGUMENT = -1 };

/* A tracee at the start of a call. */
struct stop {
    struct tracee *tracee;
    struct pool_scope *scope; /* It ends with this stop. */
    bool is_settled;          /* The answer has let the tracee go, or leaves it waiting. */
};

typedef void answer(struct stop *stop);

struct call_row {
    const char *name;
    uint32_t terms; /* The call is stopped if a run asks for one of these; 0 for always. */
    answer *answer;
    /* Which arguments name a file: a directory's descriptor and a path. A second pair follows the first. */
    int directory, path;
    struct scmp_arg_cmp condition;
};

answer answer_listing, answer_older_listing, answer_file_system; /* listing.c */
answer answer_uname;                                             /* uname.c */
answer answer_open, answer_test, answer_move, answer_new_dates;  /* files.c */
answer answer_ptrace, answer_untraced_clone;                     /* debuggers.c */
answer answer_request;                                           /* requests.c */

/* Forgets a tracee that is stopped or has ended, and wakes the debugger that waits for it, if there is one.
 * `signal` is on its way to the tracee. */
void debuggers_hand_over(struct tracee *tracee, int signal);
/* What the wrappers have had remembered of a member: its true date, and when it was pinned, in nanoseconds.
 */
bool requests_recall_member(uint64_t key, uint64_t *true_date, uint64_t *pinned);

#define TRACE_OPTIONS                                                                                        \
    (PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |                \
     PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL)

#endif
