/* Runs attempts at one command, and keeps what they share: input, output and a private directory. */
#ifndef RBCC_JOB_H
#define RBCC_JOB_H

#include "wrappers/attempt.h"

struct job {
    const struct call *call;
    facts set;
    const char *product; /* Where the output can be read. */
    int input, output;   /* Files in memory that stand in for stdin and stdout, or 0. */
    const char *scratch;
    unsigned places;
    struct span sorted;   /* The source, with its tables in order. */
    const char *unsorted; /* Why they could not be put in order, or NULL. */
};

struct result {
    int status;
    struct buffer said; /* stderr, if it was captured. */
};

bool job_start(struct job *job, const struct call *call, facts set);
/* A new directory inside the private one, or NULL. */
const char *job_place(struct job *job);
/* Runs the compiler. `output` receives its stdout, if not NULL. */
bool job_run(const struct job *job, const struct attempt *attempt, bool capture, struct buffer *output,
             struct result *result);
/* Runs a helper in rbpath. If that fails, its message is the error. */
bool job_ask_rbpath(const strings *arguments, struct buffer *output);
/* Passes on what went to stdout, and removes the private directory. */
bool job_end(struct job *job);

#endif
