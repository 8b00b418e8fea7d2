/* One of verify's two builds: a private copy of the source, and what the command made in it. */
#ifndef RBCC_REBUILD_H
#define RBCC_REBUILD_H

#include "common/tree.h"

struct rebuild {
    const char *root; /* Of the copy. */
    const char *log, *wrapper_log;
    strings command;  /* As it was run. */
    strings made;     /* Relative to the root, and sorted. In a sibling's name, `*` stands for the root's. */
    strings prebuilt; /* Objects and programs that came with the source and were not made again. */
};

struct original {
    const char *root, *inside; /* `inside` is the working directory, relative to the root. */
    strings names;             /* All spellings of the root. */
    tree entries;
    VEC(uint64_t) states; /* Of the entries. */
};

/* Leaves out configured build directories, which would build in the original. */
bool rebuild_list_original(struct original *original, strings *left_out);
/* The path of a name in `made`. */
const char *rebuild_path(const struct rebuild *build, const char *name);
/* A file of the original that has changed since it was listed, or NULL. */
const char *rebuild_original_change(const struct original *original);
/* `place` is a new directory's name, in a new parent. The error of a failed build ends with the end of its
 * log in `log_tail`.
 */
bool rebuild_run(struct rebuild *build, const struct original *original, const char *place,
                 const strings *command, struct buffer *log_tail);

#endif
