/* A variation makes one aspect of the machine differ for a build, as it would between two real builders. */
#ifndef RBCC_MACHINE_VARIATIONS_H
#define RBCC_MACHINE_VARIATIONS_H

#include "machine/aspects.h"

#include <stdint.h>

#define VARIED_USER "another-builder"
#define VARIED_HOST "rbpath-other-host"
#define VARIED_HOME "another-home"

/* The permission that the other umask turns over. */
enum { VARIED_PERMISSION = 020 };

/* What this machine offers. */
struct variations {
    const char *scratch;
    uint64_t source_size; /* The size of the source in bytes. */
    aspect_set possible;
    const char *obstacles[ASPECT_COUNT]; /* Why one that was wanted is not possible. */
    const char *faketime, *home, *locale, *locale_directory;
    const char *memory_directory; /* A directory on a file system that lists entries by their age. */
    bool lists_newest_first;
};

/* `scratch` and `source_size` are set. */
void variations_prepare(struct variations *machine, aspect_set wanted);
void variations_release(const struct variations *machine);
/* Makes a command run in the other way. Unless the two are the same, it sees the directory `stored` at
 * `place`. The path and the dates are varied by whoever copies the source. */
void variations_apply(const struct variations *machine, aspect_set set, const char *stored, const char *place,
                      struct command *command);

#endif
