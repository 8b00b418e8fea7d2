#include "machine/supervisor/supervisor.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "machine/supervisor/filter.h"
#include "machine/supervisor/start.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum { STOP_AT_CALL = SIGTRAP | 0x80 };

bool supervisor_attach(pid_t child)
{
    errno = ENOSYS;
    if (!processors[0].word || ptrace(PTRACE_SEIZE, child, 0, TRACE_OPTIONS) != 0)
        return false;
    /* It holds a descriptor for the memory of each thread. */
    file_allow_most_descriptors();
    tracee_add(child, NULL);
    return true;
}

bool supervisor_join(struct terms *terms)
{
    uint32_t outer = channel_greeting()->terms.asked;
    if ((!outer || terms->asked & ~outer) && !filter_install(terms->asked & ~outer))
        return false;
    return channel_ask(REQUEST_JOIN, terms) || fail("the supervisor cannot reach the build through /proc");
}

static unsigned long message_of(pid_t process)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, process, 0, &message);
    return message;
}

/* A new thread's first stop may come before its parent has told of it. */
static struct tracee *adopt(pid_t id)
{
    pid_t process = (pid_t)tracee_number(id, "status", "\nTgid:");
    struct tracee *parent =
        tracee_find(process == id ? (pid_t)tracee_number(id, "status", "\nPPid:") : process);
    return tracee_add(id, parent);
}

/* A child that came first may even have ended, and is then no longer ours to wait for. */
static void note_child(const struct tracee *parent)
{
    pid_t id = (pid_t)message_of(parent->id);
    if (!tracee_find(id) &&
        waitid(P_PID, (id_t)id, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
        tracee_add(id, parent);
}

/* False if the tracee must not be resumed. */
static bool begin_filtered_call(struct tracee *tracee, struct pool_scope *scope)
{
    struct stop stop = {tracee, .scope = scope};
    tracee->row = filter_row(message_of(tracee->id));
    tracee->is_in_call = true;
    if (!registers_read(tracee->id, &tracee->entry))
        return true;
    if (tracee->row)
        tracee->row->answer(&stop);
    else /* That is what the build's own filter gives where there is no tracer. */
        tracee_answer(tracee, -ENOSYS);
    return !stop.is_settled;
}

/* The kernel stops a tracee alike before a call and after it. */
static void pass_call(struct tracee *tracee)
{
    call_ending *ending = tracee->ending;
    struct registers registers;
    tracee->is_in_call = !tracee->is_in_call;
    if (tracee->is_in_call) {
        if (!ending)
            registers_read(tracee->id, &tracee->entry);
        return;
    }
    tracee->ending = NULL;
    if (registers_read(tracee->id, &registers))
        (ending ? ending : start_answer_clock)(tracee, &registers);
}

/* A thread that calls exec takes over the number of its process. */
static void begin_program(struct tracee *tracee, program_classifier *classify)
{
    struct tracee *caller = tracee_find((pid_t)message_of(tracee->id));
    if (caller && caller != tracee)
        tracee_remove(caller);
    tracee->is_in_call = true;
    start_examine(tracee, classify);
}

static void resume(struct tracee *tracee, int signal, bool is_job_stopped)
{
    bool follows_calls = tracee->ending || tracee->image->has_stopped_clock;
    if (tracee->wanted_by && !tracee->ending)
        debuggers_hand_over(tracee, signal);
    else if (is_job_stopped)
        ptrace(PTRACE_LISTEN, tracee->id, 0, 0);
    else
        ptrace(follows_calls ? PTRACE_SYSCALL : PTRACE_CONT, tracee->id, 0, signal);
}

static void serve_stop(struct tracee *tracee, int status, program_classifier *classify,
                       struct pool_scope *scope)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP && !begin_filtered_call(tracee, scope))
        return;
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE)
        note_child(tracee);
    else if (event == PTRACE_EVENT_EXEC)
        begin_program(tracee, classify);
    else if (signal == STOP_AT_CALL)
        pass_call(tracee);
    resume(tracee, event || signal == STOP_AT_CALL ? 0 : signal,
           event == PTRACE_EVENT_STOP && signal != SIGTRAP);
}

void supervisor_serve(pid_t process, int status, program_classifier *classify)
{
    struct pool_scope *scope = pool_open();
    struct tracee *tracee = tracee_find(process);
    if (WIFSTOPPED(status))
        serve_stop(tracee ? tracee : adopt(process), status, classify, scope);
    else if (tracee)
        debuggers_hand_over(tracee, 0);
    pool_close(scope);
}
