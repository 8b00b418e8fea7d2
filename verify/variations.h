/* What may differ between two real builds of one source, and how to make it differ here. */
#ifndef RBCC_VARIATIONS_H
#define RBCC_VARIATIONS_H

#include "common/os/process.h"

#include <sys/types.h>

enum variation {
    VARY_PATH,
    VARY_CLOCK,
    VARY_DATES,
    VARY_HOME,
    VARY_USER,
    VARY_HOST,
    VARY_UMASK,
    VARY_LOCALE,
    VARY_TIMEZONE,
    VARY_ORDER,
    VARIATION_COUNT
};

/* A bit for each. */
typedef unsigned variation_set;

static inline bool variations_have(variation_set set, enum variation variation)
{
    return set >> variation & 1;
}

/* The permission that the other umask turns over. */
enum { VARIED_PERMISSION = 020 };

/* What this machine offers. */
struct variations {
    variation_set possible;
    const char *obstacles[VARIATION_COUNT]; /* Why one that was wanted is not possible. */
    const char *faketime, *home, *locale, *locale_directory;
    const char *memory_directory; /* On a file system that lists entries by their age. */
    bool lists_newest_first;
};

/* Adds those of a comma-separated list. */
bool variations_parse(const char *list, variation_set *set);
strings variations_names(variation_set set);
const char *variation_name(enum variation variation);
const char *variation_cure(enum variation variation);
/* `source_size` is in bytes. */
void variations_prepare(struct variations *machine, variation_set wanted, const char *scratch,
                        uint64_t source_size);
void variations_release(const struct variations *machine);
/* Makes a command run in the other way. For VARY_ORDER, it sees the directory `stored` at `place`. */
void variations_apply(const struct variations *machine, variation_set set, const char *stored,
                      const char *place, struct command *command);

#endif
