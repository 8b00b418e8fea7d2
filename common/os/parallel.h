/* Runs numbered tasks on several threads, and prints what they say in their order. */
#ifndef RBCC_PARALLEL_H
#define RBCC_PARALLEL_H

#include "common/base/text.h"

enum outcome { OUTCOME_CLEAN, OUTCOME_FINDINGS, OUTCOME_ERROR };

static inline enum outcome outcome_worst(enum outcome one, enum outcome other)
{
    if (one > other)
        return one;
    return other;
}

struct report {
    struct buffer results, messages; /* These go to stdout and to stderr. */
    enum outcome outcome;
};

/* Runs in a pool scope of its own. */
typedef void task_function(void *context, size_t index, struct report *report);

struct parallel {
    task_function *task;
    void *context;
    size_t count;
    unsigned jobs;       /* 0 for one a core. */
    const char *label;   /* The text of the progress line on a terminal; may be NULL. */
    struct buffer *kept; /* If set, results are gathered here instead of printed. */
};

/* Returns the worst outcome. */
enum outcome parallel_run(const struct parallel *work);
/* On a terminal, says which part of a long task is at hand. The next output of parallel_run takes the line
 * away. */
void parallel_show_progress(const char *label, const char *part);
void parallel_end_progress(void);
void report_raise(struct report *report, enum outcome outcome);
/* Adds the error that is set. */
void report_error(struct report *report);

#endif
