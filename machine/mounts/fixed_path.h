/* The path pin. It shows the source tree at a fixed place, and the tree's real parent above that, so that
 * what a build reads and writes through `..` is what it always was. */
#ifndef RBCC_MACHINE_FIXED_PATH_H
#define RBCC_MACHINE_FIXED_PATH_H

#include "common/project/roots.h"
#include "machine/mounts/mount_point.h"

struct fixed_path {
    const char *tree;  /* The outermost checkout that tracks the root, or else the root. */
    const char *place; /* Where the build sees it. */
    const char *root, *here;
    const char *original; /* If the tree is a clean copy, what it was made from; else NULL. */
    map renamed;          /* Maps the names outside the namespace to those inside. */
    bool has_mount_point; /* The tree's parent has an entry with the place's name. */
};

/* Refuses a place that would hide something, or give the tree a name that means something else. */
bool fixed_path_plan(struct fixed_path *fixed, const struct roots *roots, const char *place,
                     const char *original);
/* False if the tree lies at its place already. */
bool fixed_path_moves(const struct fixed_path *fixed);
/* Outside the namespace, before it is made. */
bool fixed_path_prepare(struct fixed_path *fixed, mount_points *held);
/* Call this inside a new mount namespace. It does nothing unless the tree moves. */
bool fixed_path_mount(const struct fixed_path *fixed);
/* Enters the working directory, once everything is mounted. */
bool fixed_path_enter(const struct fixed_path *fixed);
/* After the build: a worktree that it has added would name the place in git's own files. */
void fixed_path_mend_git(const struct fixed_path *fixed);
/* True for a linked worktree with submodules, whose files point at each other by relative paths. */
bool fixed_path_confuses_git(const struct fixed_path *fixed);
/* The name by which the build sees a real path. */
const char *fixed_path_inside(const struct fixed_path *fixed, const char *path);
/* The name outside the namespace of a path that the build saw. */
const char *fixed_path_outside(const struct fixed_path *fixed, const char *path);
/* The path at which the build sees the tree under its real name, which differs between builders; or NULL. */
const char *fixed_path_other_name(const struct fixed_path *fixed);

#endif
