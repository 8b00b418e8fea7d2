/* A clean copy is the source as everyone has it: what is committed, with even modes and dates, and nothing
 * else. The pin `source` builds in one, and so does the check of a release. */
#ifndef RBCC_MACHINE_SOURCE_CLEAN_COPY_H
#define RBCC_MACHINE_SOURCE_CLEAN_COPY_H

#include "machine/source/commit.h"
#include "machine/source/git.h"
#include "machine/source/slot.h"

/* Beside the copy, for caches that must start empty. */
#define CLEAN_COPY_CACHE ".rbcc-cache"

enum copy_site {
    COPY_APART,    /* It is used where it lies. */
    COPY_MOUNTED,  /* A mount will show it at the place. */
    COPY_IN_PLACE, /* It really lies there. */
};

struct copy_order {
    const char *tree, *root, *place;
    enum copy_site site;
    bool is_for_builder; /* The pinned user must own it. */
    time_t epoch;
    bool is_as_it_is;    /* All of the tree, even if it is a checkout. */
    bool stands_for_git; /* It has no git, but must look like the copy of a commit. */
    strings inputs;      /* Globs from the root, of untracked files that belong in it. */
    strings directories; /* Empty ones that it must have, named from the root. */
    strings left_out;    /* Untracked files that it must not have. */
    strings siblings;    /* Directories beside the tree that it needs too. */
    const tags *tags;    /* The tags that must describe the copy's commit, or NULL. */
};

struct clean_copy {
    const char *original, *tree;
    const char *root; /* The source root inside the copy. */
    struct slot slot;
    bool is_in_place;
    bool covers_original; /* The original's own name leads to the copy too. */
    const char *commit;   /* NULL unless it was made from one. */
    struct commit_copy written;
    strings inputs; /* Named from the root. */
    strings lacking_tags;
};

/* True if the tree is such a copy already. */
bool clean_copy_is(const char *top);
/* Whether or not this succeeds, the slot must be released. */
bool clean_copy_make(struct clean_copy *copy, const struct copy_order *order);
/* Inside a mount namespace, before the copy is mounted: shows the borrowed objects beside it. */
bool clean_copy_mount_history(const struct clean_copy *copy);
/* The path in the original, or beside it, for which one in the copy stands. */
const char *clean_copy_original_of(const struct clean_copy *copy, const char *path);

#endif
