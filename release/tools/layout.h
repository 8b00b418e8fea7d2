/* The layout of the tools' root: the same in its archive and on the disk. */
#ifndef RBCC_RELEASE_TOOLS_LAYOUT_H
#define RBCC_RELEASE_TOOLS_LAYOUT_H

#include "release/release.h"

#include <sys/stat.h>

struct layout_entry {
    const char *name;
    mode_t mode;
    const struct release_file *tool; /* NULL for a file that is only a name. */
    const char *target;              /* Only a symbolic link has a target. */
};

typedef VEC(struct layout_entry) layout;

/* Sorted, with each directory before what it holds. Nothing lies behind a link, whatever the record says. */
layout layout_of(const struct toolset *tools, bool only_packed);

#endif
