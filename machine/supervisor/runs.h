/* What the supervisor keeps for each run that it serves. A run inside another joins the outer one's
 * supervisor, since a process can have only one tracer. */
#ifndef RBCC_MACHINE_SUPERVISOR_RUNS_H
#define RBCC_MACHINE_SUPERVISOR_RUNS_H

#include "common/base/table.h"
#include "common/project/channel.h"

struct served_run {
    struct served_run *outer;
    size_t users;
    struct terms terms;
    int log;
    struct table told; /* The hashes of its events, so that each is logged once. */
    size_t counts[EVENT_KINDS];
};

/* The run takes `log` over. What it allocates outlives `scope`. */
struct served_run *runs_start(struct served_run *outer, const struct terms *terms, int log,
                              struct pool_scope *scope);
/* These two take NULL too. */
struct served_run *runs_hold(struct served_run *run);
void runs_release(struct served_run *run);
/* Appends the event to the log of each run that it concerns: its kind as one byte, its text and a NUL. */
void runs_tell(struct served_run *run, enum event_kind kind, const char *text);

static inline bool runs_ask(const struct served_run *run, uint32_t terms)
{
    return run && run->terms.asked & terms;
}

#endif
