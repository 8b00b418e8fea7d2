#include "common/os/process.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const int stopping_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2};
static volatile sig_atomic_t running_child, noted_signal;

/* The terminal sends its signals to the whole group, so the child has those already. */
static void note_signal(int number, siginfo_t *origin, void *context)
{
    int saved = errno;
    (void)context;
    noted_signal = number;
    if (running_child && (origin->si_code != SI_KERNEL || (number != SIGINT && number != SIGQUIT)))
        kill(running_child, number);
    errno = saved;
}

/* A signal that the caller ignores, as nohup does, stays ignored. */
static void handle_stopping_signals(const struct sigaction *action)
{
    for (size_t i = 0; i < COUNT(stopping_signals); i++) {
        struct sigaction old;
        if (sigaction(stopping_signals[i], NULL, &old) != 0)
            continue;
        if (old.sa_handler != SIG_IGN)
            sigaction(stopping_signals[i], action, NULL);
    }
}

void process_defer_signals(void)
{
    handle_stopping_signals(
        &(struct sigaction){.sa_sigaction = note_signal, .sa_flags = SA_RESTART | SA_SIGINFO});
}

sigset_t process_stopping_signals(void)
{
    sigset_t set;
    struct sigaction old;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(stopping_signals); i++)
        if (sigaction(stopping_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaddset(&set, stopping_signals[i]);
    return set;
}

void process_reset_signals(void)
{
    handle_stopping_signals(&(struct sigaction){.sa_handler = SIG_DFL});
}

bool process_interrupted(void)
{
    return noted_signal != 0;
}

int process_exit_code(int status)
{
    int number = noted_signal;
    if (WIFSIGNALED(status))
        number = WTERMSIG(status);
    if (!number)
        return WEXITSTATUS(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* The child's core is the useful one. */
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}

static const char *program_of(const struct command *command)
{
    if (command->program)
        return command->program;
    return command->words.at[0];
}

/* A change is NAME=VALUE, or a NAME to remove. */
static char **environment_with(const strings *changes)
{
    strings all = {0};
    if (environ)
        all = strings_of(environ);
    vec_each(change, changes) {
        size_t length = strcspn(*change, "="), kept = 0;
        vec_each(old, &all)
            if (strncmp(*old, *change, length) != 0 || (*old)[length] != '=')
                all.at[kept++] = *old;
        all.count = kept;
        if ((*change)[length])
            vec_push(&all, *change);
    }
    vec_push(&all, NULL);
    return (char **)all.at;
}

bool process_exec(const struct command *command)
{
    if (noted_signal)
        return fail("interrupted");
    const int streams[] = {command->input, command->output, command->errors};
    for (int i = 0; i < 3; i++)
        if (streams[i] && dup2(streams[i], i) < 0)
            return fail_errno("cannot redirect %s", program_of(command));
    environ = environment_with(&command->environment);
    if (command->prepare && !command->prepare(command->context))
        return false;
    const char *program = program_of(command);
    if (command->directory) {
        if (program[0] != '/' && strchr(program, '/'))
            program = path_join(path_working_directory(), program);
        if (chdir(command->directory) != 0)
            return fail_errno("%s", command->directory);
    }
    if (command->fixes_addresses)
        personality(ADDR_NO_RANDOMIZE | (unsigned long)personality(0xffffffff));
    strings words = {0};
    strings_append(&words, &command->words);
    vec_push(&words, NULL);
    execvp(program, (char *const *)words.at);
    return fail_errno("cannot run %s", program);
}

/* The child's half. It reports a failed exec through a pipe that a successful one closes. */
static _Noreturn void become(struct command command, int capture, int report, const sigset_t *mask)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    process_reset_signals();
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (command.captured)
        *(command.captures_errors ? &command.errors : &command.output) = capture;
    process_exec(&command);
    file_write_descriptor(report, span_of(error_text()));
    _exit(127);
}

/* Keeps clear of 0 to 2, which are free if the caller closed a standard stream. */
static bool make_pipe(int ends[2])
{
    int low[2];
    if (pipe2(low, O_CLOEXEC) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        if (low[i] > STDERR_FILENO)
            ends[i] = low[i];
        else
            ends[i] = fcntl(low[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (ends[i] != low[i])
            close(low[i]);
    }
    return ends[0] >= 0 && ends[1] >= 0;
}

/* A compiler colours its messages only if they go to a terminal. */
static bool make_terminal(int ends[2])
{
    struct termios modes;
    struct winsize size = {0};
    if (tcgetattr(STDERR_FILENO, &modes) != 0)
        return false;
    modes.c_oflag &= ~(tcflag_t)OPOST;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (openpty(&ends[0], &ends[1], NULL, &modes, &size) != 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) != 0)
        return false;
    return fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
        return true;
    return info.si_pid != 0;
}

/* A process that the child left in the background may hold the pipe open for ever. So once the child has
 * ended, only what a pipe can hold is still read. */
static void read_while_running(pid_t child, int descriptor, struct buffer *out)
{
    enum { MILLISECONDS = 50, LARGEST_PIPE = 1 << 20 };
    char chunk[1 << 14];
    size_t limit = SIZE_MAX;
    while (!noted_signal && out->size < limit) {
        bool ended = limit != SIZE_MAX;
        int ready = poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, ended ? 0 : MILLISECONDS);
        if (ready == 0 && ended)
            return;
        if (ready > 0) {
            ssize_t size = read(descriptor, chunk, sizeof chunk);
            if (size <= 0)
                return;
            buffer_add(out, chunk, (size_t)size);
        }
        if (!ended && has_ended(child))
            limit = out->size + LARGEST_PIPE;
    }
}

static bool wait_for(pid_t child, const struct command *command, int *status)
{
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return fail_errno("cannot wait for %s", program_of(command));
    return true;
}

static bool make_capture(const struct command *command, int ends[2])
{
    if (command->captures_errors && make_terminal(ends))
        return true;
    return make_pipe(ends);
}

/* Sharing the memory is much quicker, but a command's own preparation may change any of it. */
static pid_t start(const struct command *command, int capture, int report, const sigset_t *mask)
{
    char **own_environment = environ;
    pid_t child;
    if (command->prepare)
        child = fork();
    else
        child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)      /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork): the parent is suspended. */
        become(*command, capture, report, mask);
    environ = own_environment;
    return child;
}

bool process_run(const struct command *command, int *status)
{
    int capture[2] = {-1, -1}, report[2];
    if (command->captured && !make_capture(command, capture))
        return fail_errno("cannot make a pipe");
    if (!make_pipe(report))
        return fail_errno("cannot make a pipe");
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    process_defer_signals();
    signal(SIGCHLD, SIG_DFL);
    pid_t child = -1;
    if (!noted_signal)
        child = start(command, capture[1], report[1], &mask);
    bool done = true;
    if (child > 0)
        running_child = child;
    else if (!noted_signal)
        done = fail_errno("cannot start %s", program_of(command));
    sigprocmask(SIG_SETMASK, &mask, NULL);

    char failure[PIPE_BUF];
    close(capture[1]);
    close(report[1]);
    ssize_t failure_size = read(report[0], failure, sizeof failure);
    if (command->captured && child > 0)
        read_while_running(child, capture[0], command->captured);
    close(capture[0]);
    close(report[0]);
    *status = noted_signal; /* The status is that of a child which the signal has killed. */
    if (child > 0)
        done = wait_for(child, command, status);
    running_child = 0;
    if (failure_size > 0)
        return fail("%.*s", (int)failure_size, failure);
    return done;
}

bool process_gather(const struct command *command, struct buffer *output, int *status)
{
    struct command quiet = *command;
    int nothing = file_in_memory(span_of(""));
    quiet.input = nothing;
    quiet.captured = output;
    quiet.errors = STDOUT_FILENO;
    bool ran = nothing >= 0 && process_run(&quiet, status);
    close(nothing);
    if (!ran)
        return false;
    if (*status != 0)
        return fail("%s failed: %.*s", program_of(command), (int)strcspn(buffer_string(output), "\n"),
                    buffer_string(output));
    return true;
}

bool process_is_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return access(path, X_OK) == 0;
}

strings process_path_directories(void)
{
    strings directories = {0};
    const char *path = getenv("PATH");
    for (path = text_or(path, "/usr/local/bin:/usr/bin:/bin");; path++) {
        size_t length = strcspn(path, ":");
        strings_add_once(&directories, length ? text_copy(path, length) : ".");
        if (!*(path += length))
            return directories;
    }
}

strings process_search(const char *name)
{
    strings found = {0}, directories = process_path_directories();
    vec_each(directory, &directories) {
        const char *candidate = path_join(*directory, name);
        if (process_is_executable(candidate))
            vec_push(&found, candidate);
    }
    return found;
}
