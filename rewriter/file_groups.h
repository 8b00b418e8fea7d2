/* Finds the files to rewrite, and groups those that refer to each other and so must change together. */
#ifndef RBCC_FILE_GROUPS_H
#define RBCC_FILE_GROUPS_H

#include "common/os/tree.h"
#include "rewriter/options.h"

#include <time.h>

enum subject_kind { SUBJECT_ELF, SUBJECT_OTHER_FILE, SUBJECT_LINK, SUBJECT_DIRECTORY };

struct subject {
    const char *path;
    const char *error;   /* Why it cannot be rewritten, or NULL. */
    strings other_names; /* Hard links among the paths. */
    bool has_unseen_names, is_thin_archive;
    bool is_named;            /* It is one of the paths, not inside one. */
    bool is_settled;          /* Set once it is on the disk as the rewrite leaves it. */
    bool stands_alone;        /* Its group can go on without it. */
    struct timespec times[2]; /* The file's times from before it was read. */
    enum subject_kind kind;   /* SUBJECT_ELF covers archives. */
    char *old_id, *new_id; /* Its build ID in hexadecimal digits, if the rewrite changed it. On the heap. */
};

typedef VEC(struct subject) subjects;
typedef VEC(subjects) groups;

/* The groups are in the order of their first files. `others` receives what is not of SUBJECT_ELF. */
groups file_groups_find(const strings *paths, const struct rewrite_options *options, subjects *others);
/* The files that the paths name or hold, without those that are excluded. */
tree file_groups_list(const strings *paths, const struct rewrite_options *options);

#endif
