/* A tree is the list of the files under some paths, in a fixed order. */
#ifndef RBCC_TREE_H
#define RBCC_TREE_H

#include "common/base/text.h"

#include <sys/types.h>
#include <time.h>

struct tree_entry {
    const char *path;
    const char *error; /* Why it could not be read, or NULL. */
    mode_t mode;
    dev_t device;
    ino_t inode;
    nlink_t links;
    struct timespec times[2]; /* The times of access and of modification. */
    size_t inside;            /* Where the part of `path` that is below the named one starts. */
    bool named;               /* It is one of the paths, not inside one. */
};

typedef VEC(struct tree_entry) tree;

/* Follows `path` if it is a symbolic link, but no link inside it. Directories come before what they hold. */
void tree_add(tree *entries, const char *path);

#endif
