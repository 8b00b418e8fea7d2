/* The original source, each of verify's builds of it, and what they share. */
#ifndef RBCC_VERIFY_BUILDS_H
#define RBCC_VERIFY_BUILDS_H

#include "common/os/tree.h"
#include "machine/variations.h"

struct rebuild {
    const char *root;   /* The copy's root, as the build saw it. */
    const char *stored; /* Where the copy is now. */
    aspect_set varied;
    const char *log, *wrapper_log;
    strings command;   /* The command as it was run. */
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
    VEC(uint64_t) states; /* A hash of each entry's state, which shows a change. */
};

/* What all builds of one run share. */
struct rebuilder {
    struct original original;
    struct variations machine;
    strings command;
    const char *scratch;
    strings prefix,
        environment; /* What goes before the command, such as `rbpath run`, and changes to its variables. */
    const char *purpose;    /* What the builds under that prefix are for, to show on a terminal; or NULL. */
    unsigned count;         /* The number of builds so far. */
    struct buffer log_tail; /* The end of the log of a build that failed. */
};

#endif
