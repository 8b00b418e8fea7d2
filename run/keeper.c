#include "run/keeper.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "machine/surroundings.h"
#include "run/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };
/* These count tenths of a second from the command's end. A tee that only copies the last of a log gets to end
 * by itself. A process that cannot be killed is not waited for. */
enum { TICKS_TO_ASK = 5, TICKS_TO_KILL = 15, TICKS_TO_GIVE_UP = 50 };

/* The keeper's own signals. Those that a build may be sent all stay blocked in it. */
#define PASS_ON (SIGRTMIN + 1)
#define RUN_IS_GONE (SIGRTMIN + 2)
#define TICK (SIGRTMIN + 3)

/* What the run is told, over a socket that keeps messages apart. */
struct message {
    int status;
    bool has_ended, keeper_stays;
    char failure[4096]; /* Why the build did not start. */
};

struct keeper {
    const struct keeper_job *job;
    int to_run;
    uint32_t address; /* The address of the run's socket for events. */
    bool traces, joins;
    sigset_t mask; /* The caller's, which the build gets. */
};

static volatile sig_atomic_t build, run_is_gone, ticks;

static void tell(const struct keeper *keeper, const struct message *message)
{
    send(keeper->to_run, message, sizeof *message, MSG_NOSIGNAL);
}

static _Noreturn void give_up(const struct keeper *keeper, int code)
{
    struct message message = {.status = W_EXITCODE(code, 0)};
    strncpy(message.failure, error_text(), sizeof message.failure - 1);
    tell(keeper, &message);
    _exit(code);
}

static bool refuse_supervisor(const struct pins *pins)
{
    aspect_set refused = pins->set & aspects_that_need(NEEDS_SUPERVISOR), all = 0;
    aspects_parse_pins("all", &all);
    error_set("%s; %s need no supervisor", error_text(),
              aspects_text(all & ~aspects_that_need(NEEDS_SUPERVISOR), ", "));
    if (!refused && pins->notes_files)
        return fail("cannot see what the build reads: %s", error_text());
    return pins_refuse(pins, refused ? refused : pins->unmet);
}

static bool submit(const struct keeper *keeper)
{
    struct pins *pins = keeper->job->pins;
    if (!keeper->traces && !keeper->joins) {
        channel_hand_down(keeper->address);
        return true;
    }
    pins->terms.log = keeper->job->events->log;
    return supervisor_join(&pins->terms) || refuse_supervisor(pins);
}

/* The keeper writes to `go` once it has tried to trace this process. */
static _Noreturn void become_build(const struct keeper *keeper, int go)
{
    const struct keeper_job *job = keeper->job;
    struct command command = job->command;
    if (read(go, &errno, sizeof errno) != sizeof errno)
        _exit(OUTCOME_ERROR);
    if (errno) {
        error_set_errno("the system forbids ptrace, or a debugger uses it");
        refuse_supervisor(job->pins);
        give_up(keeper, OUTCOME_ERROR);
    }
    process_reset_signals();
    sigprocmask(SIG_SETMASK, &keeper->mask, NULL);
    if (!pins_apply(job->pins) || !job->prepare(&command, job->pins) || !submit(keeper))
        give_up(keeper, OUTCOME_ERROR);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    command.environment = job->pins->last_variables;
    process_exec(&command);
    const char *program = command.words.at[0];
    give_up(keeper, strchr(program, '/') && path_exists(program) ? EXIT_CANNOT_RUN : EXIT_NOT_FOUND);
}

/* The sender of that signal, if it was waiting for this process; else -1. */
static pid_t take_pending(int number)
{
    siginfo_t origin;
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    if (syscall(SYS_rt_sigtimedwait, &one, &origin, &(struct timespec){0}, _NSIG / 8) != number)
        return -1;
    return origin.si_pid;
}

/* The keeper is in the build's process group, so it has had any signal that the group was sent, and the build
 * has had that too. Only one that was sent to the run alone goes on. */
static void take_signal(int number, siginfo_t *origin, void *context)
{
    int saved = errno, passed = origin->si_value.sival_int % _NSIG;
    pid_t sender = origin->si_value.sival_int / _NSIG;
    (void)context;
    ticks += number == TICK;
    run_is_gone |= number == RUN_IS_GONE;
    if (build && number == RUN_IS_GONE)
        kill(build, SIGKILL);
    if (build && number == PASS_ON && !(take_pending(passed) == sender && getpgid(build) == getpgrp()))
        kill(build, passed);
    errno = saved;
}

static void start_ticking(void)
{
    const struct timespec tenth = {0, 100000000};
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = TICK},
                     &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){tenth, tenth}, NULL);
}

static void listen_to_run(void)
{
    const int own[] = {PASS_ON, RUN_IS_GONE, TICK};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(own); i++) {
        sigaction(own[i], &(struct sigaction){.sa_sigaction = take_signal, .sa_flags = SA_SIGINFO}, NULL);
        sigaddset(&set, own[i]);
    }
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* Serves one change of a process. False if there is none left, or with `options`, if none is at hand. */
static bool serve_next(const struct keeper *keeper, int options, int *build_status)
{
    int status = 0;
    pid_t process = waitpid(-1, &status, __WALL | options);
    if (process <= 0)
        return process < 0 && errno == EINTR;
    if (keeper->traces)
        supervisor_serve(process, status, keeper->job->classify);
    if (process == build && !WIFSTOPPED(status)) {
        build = 0;
        *build_status = status;
    }
    return true;
}

static void end_leftovers(const struct keeper *keeper)
{
    bool has_asked = false;
    ticks = run_is_gone ? TICKS_TO_KILL : 0;
    start_ticking();
    for (int seen = -1; ticks < TICKS_TO_GIVE_UP && serve_next(keeper, 0, &(int){0});) {
        if (seen == ticks || (seen = ticks) < TICKS_TO_ASK)
            continue;
        if (!has_asked)
            leftovers_signal(SIGTERM, keeper->job->events);
        if (seen >= TICKS_TO_KILL)
            leftovers_signal(SIGKILL, NULL);
        has_asked = true;
    }
}

/* No reader of the build's output, and no jobserver, must wait for the keeper. Its own descriptors are those
 * that an exec would close. */
static void leave_session(void)
{
    strings names = {0};
    setsid();
    file_list("/proc/self/fd", &names);
    vec_each(name, &names) {
        int descriptor = (int)strtol(*name, NULL, 10);
        if (fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static pid_t start_build(const struct keeper *keeper)
{
    int go[2], refusal = 0;
    pid_t child = -1;
    if (pipe2(go, O_CLOEXEC) != 0 || (child = fork()) < 0) {
        error_set_errno("cannot start a process");
        give_up(keeper, OUTCOME_ERROR);
    }
    if (child == 0) {
        close(go[1]);
        become_build(keeper, go[0]);
    }
    if (keeper->traces && !supervisor_attach(child))
        refusal = errno;
    /* The group may have been sent one before the build was in it. */
    for (int number = 1; number <= SIGTERM; number++)
        if (take_pending(number) >= 0)
            kill(child, number);
    file_write_descriptor(go[1], (struct span){(const char *)&refusal, sizeof refusal});
    return child;
}

/* A signal that is sent by name, as by pkill -f, would reach the run and its keeper, and pass for one that
 * the whole group was sent. */
static void take_own_name(void)
{
    static const char name[] = "supervisor";
    struct buffer words = {0};
    prctl(PR_SET_NAME, name);
    if (file_read("/proc/self/cmdline", &words) && words.size >= sizeof name)
        strncpy(program_invocation_name, name, words.size);
}

static _Noreturn void keep(const struct keeper *keeper, pid_t run)
{
    struct pins *pins = keeper->job->pins;
    int status = 0;
    if (!pins_ready_parent(pins))
        give_up(keeper, OUTCOME_ERROR);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, RUN_IS_GONE);
    pid_t first = build = start_build(keeper);
    take_own_name();
    if (getppid() != run)
        raise(RUN_IS_GONE);
    listen_to_run();
    while (build && serve_next(keeper, 0, &status))
        continue;
    if (has_children() && (pins_have(pins, ASPECT_PATH) || (run_is_gone && pins->set)))
        end_leftovers(keeper);
    /* Without its supervisor, a server that may stay could not even list a directory. */
    bool stays = keeper->traces && !pins_have(pins, ASPECT_PATH) && has_children();
    if (stays) {
        leave_session();
        tell(keeper, &(struct message){status, .has_ended = true, .keeper_stays = true});
    }
    while (stays && serve_next(keeper, 0, &status))
        continue;
    if (pins_have(pins, ASPECT_FROZEN_CLOCK))
        surroundings_thaw_clock(first);
    if (stays || run_is_gone)
        pins_release(pins);
    tell(keeper, &(struct message){status, .has_ended = true});
    _exit(0);
}

static void take_events(const struct keeper *keeper, int listener)
{
    struct pool_scope *scope = pool_open();
    for (struct event event; channel_receive(listener, &event);)
        events_add(keeper->job->events, event.kind, event.text);
    pool_close(scope);
}

/* Runs in the run's own process. False if the build did not start. */
static bool await_end(const struct keeper *keeper, pid_t child, struct pollfd watched[3],
                      struct message *message)
{
    bool has_started = true;
    while (!message->has_ended) {
        struct signalfd_siginfo received;
        poll(watched, 3, -1);
        take_events(keeper, watched[1].fd);
        if (watched[2].revents && read(watched[2].fd, &received, sizeof received) == sizeof received)
            sigqueue(child, PASS_ON,
                     (union sigval){.sival_int = (int)(received.ssi_pid * _NSIG + received.ssi_signo)});
        if (!watched[0].revents)
            continue;
        if (recv(watched[0].fd, message, sizeof *message, 0) != sizeof *message)
            return has_started &&
                   fail("the process that watched the build was killed, and the build with it");
        if (message->failure[0])
            has_started = fail("%s", message->failure);
    }
    return has_started;
}

static bool start_keeper(struct keeper *keeper, int listener, struct message *message)
{
    sigset_t all, stopping = process_stopping_signals();
    int ends[2];
    pid_t run = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno("cannot make a socket");
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &keeper->mask);
    signal(SIGCHLD, SIG_DFL);
    keeper->to_run = ends[1];
    pid_t child = process_interrupted() ? -1 : fork();
    if (child == 0) {
        close(ends[0]);
        close(listener);
        keep(keeper, run);
    }
    close(ends[1]);
    sigorset(&all, &keeper->mask, &stopping);
    sigprocmask(SIG_SETMASK, &all, NULL);
    struct pollfd watched[] = {
        {ends[0], POLLIN, 0}, {listener, POLLIN, 0}, {signalfd(-1, &stopping, SFD_CLOEXEC), POLLIN, 0}};
    bool has_started =
        child < 0 ? fail_errno("cannot start a process") : await_end(keeper, child, watched, message);
    if (child > 0 && !message->keeper_stays)
        waitpid(child, NULL, 0);
    close(ends[0]);
    close(watched[2].fd);
    sigprocmask(SIG_SETMASK, &keeper->mask, NULL);
    return has_started;
}

bool keeper_run(const struct keeper_job *job, int *status)
{
    struct keeper keeper = {job,
                            .joins = channel_ask(REQUEST_GREETING, pool_alloc(1, sizeof(struct greeting)))};
    struct message message = {.status = W_EXITCODE(OUTCOME_ERROR, 0)};
    keeper.traces = !keeper.joins && pins_need_supervisor(job->pins);
    /* A build that no run hears would only warn by itself, so a system without such sockets is no error. */
    int listener = keeper.traces || keeper.joins ? -1 : channel_listen(&keeper.address);
    if (pins_have(job->pins, ASPECT_PATH))
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool has_started = pins_prepare(job->pins) && start_keeper(&keeper, listener, &message);
    const char *why = text_format("%s", error_text());
    if (!message.has_ended && pins_have(job->pins, ASPECT_PATH))
        leftovers_signal(SIGKILL, NULL);
    if (!message.keeper_stays)
        pins_release(job->pins);
    close(listener);
    *status = message.status;
    return has_started || fail("%s", why);
}
