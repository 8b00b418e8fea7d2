/* `rbpath run --record`: gathers how a release was made, with nothing in it that belongs to the builder. */
#ifndef RBCC_RUN_RECORD_H
#define RBCC_RUN_RECORD_H

#include "run/closing_check.h"
#include "run/release.h"

/* Before the build, which may change the tree. Wrappers then note the tools that run. */
bool record_prepare(const char *path, const struct roots *roots, const strings *command,
                    struct release *release);
/* After the build. */
bool record_write(const char *path, struct release *release, const struct closing_check *check);

#endif
