/* `rbpath run --at`: shows the root at a fixed path, in a mount namespace of the build's own. */
#ifndef RBCC_FIXED_DIRECTORY_H
#define RBCC_FIXED_DIRECTORY_H

#include "common/project/roots.h"

#include <sys/types.h>

/* The process that keeps the mount point, and a pipe whose end tells it to clean up. Zeroed if there is none.
 */
struct fixed_directory {
    pid_t keeper;
    int pipe;
};

/* Moves this process there. Its environment and `words` then name `place` instead of the root. */
bool fixed_directory_enter(struct fixed_directory *fixed, const struct roots *roots, const char *place,
                           strings *words);
/* Also after a failure. */
void fixed_directory_leave(const struct fixed_directory *fixed);

#endif
