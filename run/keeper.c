#include "run/keeper.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "machine/supervisor/supervisor.h"
#include "machine/surroundings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_TROUBLE = 2 };

/* What the run is told, over a socket that keeps messages apart. */
struct message {
    int status;
    bool has_ended, keeper_stays;
    char failure[4096]; /* Why the build did not start. */
};

struct keeper {
    struct pins *pins;
    int channel; /* To the run. -1 once the run has its answer, or is gone. */
    int signals;
    pid_t build; /* 0 once it has ended. */
    pid_t first; /* The same, for good. */
    struct supervisor supervisor;
};

static void tell(int channel, const struct message *message)
{
    send(channel, message, sizeof *message, MSG_NOSIGNAL);
}

static void tell_failure(int channel)
{
    struct message message = {0};
    strncpy(message.failure, error_text(), sizeof message.failure - 1);
    tell(channel, &message);
}

static _Noreturn void end(const struct keeper *keeper, int status)
{
    pins_release(keeper->pins);
    if (pins_have(keeper->pins, ASPECT_FROZEN_CLOCK))
        surroundings_thaw_clock(keeper->first);
    tell(keeper->channel, &(struct message){status, .has_ended = true});
    _exit(0);
}

/* No reader of the build's output, and no jobserver, must wait for the keeper. Its own descriptors are those
 * that an exec would close. */
static void leave_session(void)
{
    strings names = strings_split("0 1 2", " ");
    setsid();
    file_list("/proc/self/fd", &names);
    vec_each(name, &names) {
        int descriptor = (int)strtol(*name, NULL, 10);
        if (fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
}

static void reap(struct keeper *keeper)
{
    int status = 0, build_status = 0;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended != keeper->build)
            continue;
        keeper->build = 0;
        build_status = status;
    }
    if (ended < 0)
        end(keeper, build_status);
    if (keeper->build || keeper->channel < 0)
        return;
    tell(keeper->channel, &(struct message){build_status, .has_ended = true, .keeper_stays = true});
    close(keeper->channel);
    keeper->channel = -1;
}

static void take_signal(struct keeper *keeper)
{
    struct signalfd_siginfo received;
    if (read(keeper->signals, &received, sizeof received) != sizeof received)
        return;
    if (received.ssi_signo == SIGCHLD)
        reap(keeper);
    else if (keeper->build &&
             received.ssi_code != SI_KERNEL) /* The terminal's signals reach the build too. */
        kill(keeper->build, (int)received.ssi_signo);
}

/* The run sends nothing, so its socket can be read only once the run was killed. */
static void follow_run(struct keeper *keeper)
{
    close(keeper->channel);
    keeper->channel = -1;
    if (keeper->build > 0)
        kill(keeper->build, SIGKILL);
}

static _Noreturn void watch(struct keeper *keeper)
{
    for (;;) {
        struct pollfd watched[] = {{keeper->channel, POLLIN, 0},
                                   {keeper->signals, POLLIN, 0},
                                   {keeper->supervisor.listener, POLLIN, 0}};
        poll(watched, COUNT(watched), -1);
        if (watched[0].revents)
            follow_run(keeper);
        if (watched[1].revents)
            take_signal(keeper);
        if (watched[2].revents & POLLIN)
            supervisor_serve(&keeper->supervisor);
        else if (watched[2].revents) /* No process is under the filter any more. */
            keeper->supervisor.listener = -1;
    }
}

static bool fork_build(struct keeper *keeper)
{
    sigset_t all;
    sigfillset(&all);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    keeper->signals = signalfd(-1, &all, SFD_CLOEXEC);
    if (keeper->signals < 0)
        return fail_errno("cannot watch signals");
    if (!pins_prepare(keeper->pins))
        return false;
    if (!supervisor_open(&keeper->supervisor, keeper->pins))
        return false;
    keeper->first = keeper->build = fork();
    if (keeper->build < 0)
        return fail_errno("cannot start a process");
    return true;
}

/* All signals are blocked. `mask` is the caller's, which the build gets. */
static _Noreturn void keep(struct keeper *keeper, keeper_start *start, void *context, const sigset_t *mask)
{
    if (!fork_build(keeper)) {
        tell_failure(keeper->channel);
        end(keeper, W_EXITCODE(EXIT_TROUBLE, 0));
    }
    if (keeper->build) {
        leave_session();
        supervisor_attach(&keeper->supervisor, keeper->pins, keeper->build);
        watch(keeper);
    }
    process_reset_signals();
    sigprocmask(SIG_SETMASK, mask, NULL);
    int code = start(context, &keeper->supervisor);
    tell_failure(keeper->channel);
    _exit(code);
}

static bool await_answer(pid_t keeper, int channel, int *status)
{
    struct message message = {0};
    bool started = true;
    while (!message.has_ended) {
        ssize_t size = recv(channel, &message, sizeof message, 0);
        if (size < 0 && errno == EINTR)
            continue;
        if (size != sizeof message)
            return fail("the process that watched the build was killed");
        if (message.failure[0])
            started = fail("%s", message.failure);
    }
    process_forward_signals(0);
    if (!message.keeper_stays)
        waitpid(keeper, NULL, 0);
    *status = message.status;
    return started;
}

bool keeper_run(struct pins *pins, keeper_start *start, void *context, int *status)
{
    int ends[2];
    sigset_t all, mask;
    *status = W_EXITCODE(EXIT_TROUBLE, 0);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno("cannot make a socket");
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    process_defer_signals();
    signal(SIGCHLD, SIG_DFL);
    pid_t keeper = fork();
    if (keeper == 0) {
        close(ends[0]);
        keep(&(struct keeper){pins, ends[1], .signals = -1}, start, context, &mask);
    }
    if (keeper > 0)
        process_forward_signals(keeper);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (keeper < 0)
        return fail_errno("cannot start a process");
    close(ends[1]);
    bool started = await_answer(keeper, ends[0], status);
    close(ends[0]);
    return started;
}
