/* A rebuild is one of verify's builds: a private copy of the source, and what the command made in it. */
#ifndef RBCC_REBUILD_H
#define RBCC_REBUILD_H

#include "common/os/tree.h"
#include "machine/variations.h"

struct rebuild {
    const char *root;   /* Of the copy, as the build saw it. */
    const char *stored; /* Where the copy is now. */
    aspect_set varied;
    const char *log, *wrapper_log;
    strings command;   /* As it was run. */
    strings made;      /* Relative to the root, and sorted. In a sibling's name, `*` stands for the root's. */
    strings untouched; /* The files that came with the source, and were not made again. */
    time_t ended;
};

struct original {
    const char *root, *inside; /* `inside` is the working directory, relative to the root. */
    strings names;             /* All spellings of the root. */
    strings siblings;          /* Directories beside it that the build needs. */
    uint64_t size;
    tree entries;
    VEC(uint64_t) states; /* Of the entries. */
};

/* Leaves out configured build directories, which would build in the original. */
bool rebuild_list_original(struct original *original, strings *left_out);
/* The path of a name in `made`. */
const char *rebuild_path(const struct rebuild *build, const char *name);
/* A file of the original that has changed since it was listed, or NULL. */
const char *rebuild_original_change(const struct original *original);

/* What all builds of one run share. */
struct rebuilder {
    struct original original;
    struct variations machine;
    strings command;
    const char *scratch;
    strings prefix,
        environment; /* What goes before the command, such as `rbpath run`, and changes to its variables. */
    const char *purpose;    /* Of the builds under that prefix, for a terminal; or NULL. */
    unsigned count;         /* Of the builds so far. */
    struct buffer log_tail; /* Of a build that failed. */
};

/* `first` is the build that this one varies; NULL for the first itself. */
bool rebuild_run(struct rebuilder *rebuilder, const struct rebuild *first, aspect_set varied,
                 struct rebuild *build);
void rebuild_remove(const struct rebuild *build);

#endif
