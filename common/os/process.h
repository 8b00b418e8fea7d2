/* Running programs. Nothing here goes through a shell. */
#ifndef RBCC_PROCESS_H
#define RBCC_PROCESS_H

#include "common/base/text.h"

#include <signal.h>

struct command {
    const char *program; /* The file to run; by default the first word, looked up on PATH. */
    strings words;
    strings environment; /* NAME=VALUE sets, NAME alone removes. */
    const char *directory;
    bool (*prepare)(const void *context); /* Called in the new process, if set. */
    const void *context;
    bool fixes_addresses;      /* It runs without address randomisation, where the system allows that. */
    int input, output, errors; /* Descriptors for the standard streams; 0 inherits. */
    struct buffer *captured;   /* Receives stdout, through a pipe. */
    bool captures_errors;      /* It receives stderr instead, which still is a terminal if ours is one. */
};

/* Replaces this process. Returns only on failure. */
bool process_exec(const struct command *command);

/* Runs to the end and gives the wait status. Signals that would stop this process go to the child. */
bool process_run(const struct command *command, int *status);
/* Runs with no input, and gathers stdout and stderr. True if the program exited with 0. */
bool process_gather(const struct command *command, struct buffer *output, int *status);

/* From now on, signals that would stop this process are noted instead, so that it can clean up. */
void process_defer_signals(void);
/* The signals that stop a run, less those that the caller ignores. */
sigset_t process_stopping_signals(void);
/* For a new process that is about to become a program: gives those signals their usual effect again. */
void process_reset_signals(void);
bool process_interrupted(void);
/* For main: repeats a noted signal, or the child's death, and otherwise returns its exit code. */
int process_exit_code(int status);

/* Every executable file of that name on PATH, in order. */
strings process_search(const char *name);
strings process_path_directories(void);
bool process_is_executable(const char *path);

#endif
