/* The plan of a driver that only edits the command, and then becomes the tool. */
#ifndef RBCC_EXEC_PLAN_H
#define RBCC_EXEC_PLAN_H

#include "common/project/roots.h"
#include "wrappers/tool/tool.h"

struct exec_plan {
    struct roots roots;
    struct command command;
    const char *note;
};

/* A plan that runs the tool as it was called. */
struct exec_plan *exec_plan_new(const struct tool *tool);
/* Finds the roots. Unless that fails, `applies` says whether there is anything to map, and else the note why
 * not. */
bool exec_plan_find_roots(struct exec_plan *plan, const struct mentions *mentions, bool *applies);
/* A driver's `run` and `explain`. */
bool exec_plan_run(const void *data, int *status);
bool exec_plan_explain(const void *data);

#endif
