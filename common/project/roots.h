/* A root is a directory whose name must not reach the output: that of the source, or of the build. This finds
 * a call's roots, its settings, and the map that hides those roots. */
#ifndef RBCC_ROOTS_H
#define RBCC_ROOTS_H

#include "common/project/map.h"
#include "common/project/settings.h"

/* Where `rbpath run --pin path` shows the tree. It is the same for every builder, and so is no leak. */
#define ROOTS_PINNED_PLACE "/pinned/source-tree"
/* The place of a release whose record names none. */
#define ROOTS_FIRST_PLACE "/build/source-tree"

/* The bytes that each directory of a run path gets, where that names a root and CMake will blank it. */
enum { ROOTS_RUN_PATH_ROOM = 256 };

/* Paths on the command line, which say where the source is when the working directory does not. */
struct mentions {
    strings sources, directories, outputs;
};

struct roots {
    struct settings settings;
    const char *working_directory; /* The working directory, as compilers record it. */
    const char *source;            /* Physical; NULL if there is none, as in /tmp. */
    const char *why;
    map rules;           /* The rules, less those that map a directory to itself. */
    bool maps_to_itself; /* The source root does, as under `rbpath run --pin path`. */
};

/* True for a path at either of those places. */
bool roots_is_pinned(const char *path);
bool roots_find(struct roots *roots, const struct mentions *mentions);
/* Tells the run above of the directories that it did not map itself. */
void roots_tell_run(const struct roots *roots);
/* The name by which settings know a source: relative to the root. */
const char *roots_name(const struct roots *roots, const char *source);
/* True if RBCC_EXCLUDE names this source. */
bool roots_exclude(const struct roots *roots, const char *source);

#endif
