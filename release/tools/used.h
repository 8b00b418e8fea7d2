/* The files outside its tree that a build has used, each under its physical name, with the links and
 * directories on the way to it. */
#ifndef RBCC_RELEASE_TOOLS_USED_H
#define RBCC_RELEASE_TOOLS_USED_H

#include "common/base/table.h"
#include "release/release.h"
#include "run/state.h"

#include <sys/stat.h>

struct used_file {
    const char *name; /* With the home under the name that the build had for it. */
    const char *path; /* The path by which this process reaches the file. */
    struct stat status;
    enum tool_use use;
    bool is_listed;
    VEC(struct release_link) links;
    strings directories;
};

struct used {
    const struct run *run;
    const char *home; /* The home as the files' names spell it, or NULL. */
    const char *tree;
    VEC(struct used_file) files;
    struct table by_name;
};

void used_find(struct used *used, const struct run *run);
/* Adds one more, unless it is missing, or is the source's or the kernel's. */
void used_add(struct used *used, const char *path, enum tool_use use, bool is_listed);
/* A real path, with the home under the name that the build had for it. */
const char *used_name_of(const struct used *used, const char *path);

#endif
