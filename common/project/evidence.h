/* Evidence is what the disk and the environment say about where a project starts. All directories are
 * physical. */
#ifndef RBCC_EVIDENCE_H
#define RBCC_EVIDENCE_H

#include "common/base/text.h"

struct evidence {
    const char *directory; /* NULL if there is no such evidence. */
    const char *why;
};

/* A build system's note of its source and build directories. */
struct record {
    const char *source, *build, *why;
    const char *prefix_map; /* The map under which `rbpath run` configured it, or NULL. */
};

/* The entry of CMakeCache.txt that holds that map. */
#define EVIDENCE_CMAKE_MAP "RBCC_PREFIX_MAP:INTERNAL"

/* False for /, $HOME and the temporary directories. */
bool evidence_may_be_root(const char *directory);
/* The nearest directory, from `start` upwards, that holds .rbcc.conf; or NULL. */
const char *evidence_settings_directory(const char *start);
/* The outermost record from `start` upwards, so that a sub-project agrees with its parent. */
struct record evidence_record(const char *start);
/* The nearest directory that version control or .rbcc.conf marks. */
struct evidence evidence_checkout(const char *start);
/* The checkout that tracks `start`, or else the top of the chain of directories with build files. */
struct evidence evidence_project(const char *start);
/* The outermost checkout that tracks `root`, through submodules too; or else `root` itself. */
const char *evidence_outermost_checkout(const char *root);
/* True for a directory that mkdtemp or its kin made, so that its name differs in every build. */
bool evidence_is_temporary(const char *directory);
/* The nearest directory, from `start` upwards, that is cargo's target directory; or NULL. */
const char *evidence_cargo_target(const char *start);

#endif
