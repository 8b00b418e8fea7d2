/* An aspect is one thing that a build can learn about its machine. `rbpath run --pin` holds it still, and
 * `rbpath verify --vary` changes it, and this table describes it for both. */
#ifndef RBCC_MACHINE_ASPECTS_H
#define RBCC_MACHINE_ASPECTS_H

#include "common/os/process.h"

enum aspect {
    ASPECT_PATH,
    ASPECT_CLOCK,
    ASPECT_DATES,
    ASPECT_HOME,
    ASPECT_USER,
    ASPECT_HOST,
    ASPECT_UMASK,
    ASPECT_LOCALE,
    ASPECT_TIMEZONE,
    ASPECT_ORDER,
    ASPECT_KERNEL,
    ASPECT_SEEDS,
    ASPECT_GIT,
    ASPECT_CPUS,
    ASPECT_ARCHIVES,
    ASPECT_SOURCE,
    ASPECT_FROZEN_CLOCK,
    ASPECT_COUNT
};

/* A bit for each. */
typedef unsigned aspect_set;

/* What a pin needs, unless it holds already. */
enum need {
    NEEDS_MOUNTS = 1 << 0,
    NEEDS_IDENTITY = 1 << 1,
    NEEDS_HOST_NAME = 1 << 2,
    NEEDS_SUPERVISOR = 1 << 3,
    NEEDS_EPOCH = 1 << 4,
};

struct aspect_row {
    const char *name;
    const char *value; /* What a pinned build sees. Releases are rebuilt years later, so it never changes. */
    bool is_extra;     /* It has a price, so `all` leaves it out. */

    /* How it is pinned. */
    unsigned needs;
    const char *variables; /* Words of the form NAME=VALUE, or NAME to remove one. */
    uint32_t term;         /* What it asks of the supervisor and the wrappers. */

    /* How it is varied. */
    aspect_set varied_by; /* For a pin that has no variation of its own: those that it cancels. */
};

extern const struct aspect_row aspects[ASPECT_COUNT];

static inline bool aspects_have(aspect_set set, enum aspect aspect)
{
    return set >> aspect & 1;
}

strings aspects_names(aspect_set set);
/* The names, joined by `separator`. */
const char *aspects_text(aspect_set set, const char *separator);
aspect_set aspects_that_need(unsigned needs);
aspect_set aspects_that_vary(void);
/* Edits the set by a list of pins, in which -WORD takes one out. */
bool aspects_parse_pins(const char *list, aspect_set *set);
bool aspects_parse_variations(const char *list, aspect_set *set);

#endif
