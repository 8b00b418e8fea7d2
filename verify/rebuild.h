/* A rebuild is one of verify's builds: a private copy of the source, and what the command made in it. */
#ifndef RBCC_REBUILD_H
#define RBCC_REBUILD_H

#include "verify/builds.h"

/* Leaves out configured build directories, which would build in the original. */
bool rebuild_list_original(struct original *original, strings *left_out);
/* The path of a name in `made`. */
const char *rebuild_path(const struct rebuild *build, const char *name);
/* A file of the original that has changed since it was listed, or NULL. */
const char *rebuild_original_change(const struct original *original);

/* `first` is the build that this one varies; NULL for the first itself. */
bool rebuild_run(struct rebuilder *rebuilder, const struct rebuild *first, aspect_set varied,
                 struct rebuild *build);
void rebuild_remove(const struct rebuild *build);

#endif
