/* Builds a release in a root that holds its tools and nothing else, with no network and an empty home. The
 * recorded rbcc runs inside, so the bytes do not depend on the version of this one. */
#ifndef RBCC_RELEASE_ROOT_H
#define RBCC_RELEASE_ROOT_H

#include "machine/source/clean_copy.h"
#include "release/release.h"

struct root_build {
    const struct release *release;
    const struct clean_copy *copy; /* Made to be mounted. The root is laid out in its slot. */
    const char *here;              /* The working directory, from the source's root. */
    strings command;
    strings sources; /* Archives, packages and directories. */
    bool is_proof;   /* The tools come from those alone, and only the ones that are packed. */
    int log;         /* The descriptor that gets the build's output. */
    strings origins; /* Set by root_lay_out: how many tools came from where, in words. */
    release_files lacking;
};

/* Fails, with the cure, unless a record of such a release can be built in a root here. */
bool root_check(const struct release *release);
/* Fails if a tool that the build has started or read cannot be had. */
bool root_lay_out(struct root_build *build);
bool root_run(const struct root_build *build, int *status);

#endif
