/* The events of a run are all that its parts have found. They come from the supervisor, the wrappers and the
 * closing check, and are gathered in a file without a name, which the build cannot reach. */
#ifndef RBCC_RUN_EVENTS_H
#define RBCC_RUN_EVENTS_H

#include "common/project/channel.h"

struct events {
    int log;
    off_t collected;
    strings of[EVENT_KINDS]; /* Sorted, and each once. */
};

bool events_open(struct events *events);
/* Any process or thread may call this. */
void events_add(const struct events *events, enum event_kind kind, const char *text);
/* Brings `of` up to date. */
void events_collect(struct events *events);

#endif
