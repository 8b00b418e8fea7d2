/* A thread can have only one tracer, so the supervisor lets go of any that a debugger wants. Its filter
 * stays, and without the supervisor each call in it fails. A leak checker only holds its threads still, and
 * gives them back. */
#include "machine/supervisor/answers.h"

#include <sched.h>
#include <sys/ptrace.h>
#include <unistd.h>

void debuggers_hand_over(struct tracee *tracee, int signal)
{
    struct tracee *debugger = tracee_find(tracee->wanted_by);
    ptrace(PTRACE_DETACH, tracee->id, 0, signal);
    tracee_remove(tracee);
    if (debugger)
        ptrace(PTRACE_CONT, debugger->id, 0, 0);
}

static void take_back(struct tracee *debugger, struct registers *registers)
{
    pid_t id = (pid_t)tracee_argument(debugger, 1);
    if (registers_result(registers) != 0)
        return;
    if (ptrace(PTRACE_SEIZE, id, 0, TRACE_OPTIONS) == 0 && !tracee_find(id))
        tracee_add(id, debugger);
}

/* In another namespace, the same number is another process. */
static bool shares_our_numbers(const struct tracee *tracee)
{
    return text_equal(text_or(tracee_link(tracee->id, "ns/pid"), ""),
                      text_or(tracee_link(getpid(), "ns/pid"), ""));
}

void answer_ptrace(struct stop *stop)
{
    struct tracee *tracee = stop->tracee;
    struct tracee *target =
        shares_our_numbers(tracee) ? tracee_find((pid_t)tracee_argument(tracee, 1)) : NULL;
    uint64_t request = tracee_argument(tracee, 0);
    if (request == PTRACE_DETACH) {
        tracee->ending = shares_our_numbers(tracee) ? take_back : NULL;
        return;
    }
    if (!tracee->image->checks_leaks)
        runs_tell(tracee->run, EVENT_DEBUGGER, tracee->image->name);
    if (request == PTRACE_TRACEME) {
        stop->is_settled = true;
        debuggers_hand_over(tracee, 0);
    } else if (target && target != tracee && !target->wanted_by && tracee_link(target->id, "exe") &&
               ptrace(PTRACE_INTERRUPT, target->id, 0, 0) == 0) {
        stop->is_settled = true;
        target->wanted_by = tracee->id;
    }
}

/* LeakSanitizer asks that its helper be not traced, but that helper lists a directory. */
void answer_untraced_clone(struct stop *stop)
{
    struct registers registers = stop->tracee->entry;
    registers_set(&registers, REGISTER_ARGUMENT,
                  tracee_argument(stop->tracee, 0) & ~(uint64_t)CLONE_UNTRACED);
    registers_write(stop->tracee->id, &registers);
    stop->tracee->image->checks_leaks = true;
}
