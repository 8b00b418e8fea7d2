/* Finds the files to rewrite, and groups those that refer to each other and so must change together. */
#ifndef RBCC_FILE_GROUPS_H
#define RBCC_FILE_GROUPS_H

#include "common/text.h"

struct subject {
    const char *path;
    const char *error;   /* Why it cannot be rewritten, or NULL. */
    strings other_names; /* Hard links among the paths. */
    bool has_unseen_names;
    bool is_named;     /* It is one of the paths, not inside one. */
    bool stands_alone; /* Its group can go on without it. */
};

typedef VEC(struct subject) subjects;
typedef VEC(subjects) groups;

/* The groups are in the order of their first files. */
groups file_groups_find(const strings *paths);

#endif
