/* Finds the files to rewrite, and groups those that refer to each other and so must change together. */
#ifndef RBCC_SURVEY_H
#define RBCC_SURVEY_H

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
groups survey_paths(const strings *paths);

#endif
