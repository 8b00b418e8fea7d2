/* The subjects of a record are its artifacts. A second build is compared with their hashes. */
#ifndef RBCC_RELEASE_SUBJECTS_H
#define RBCC_RELEASE_SUBJECTS_H

#include "machine/source/clean_copy.h"
#include "release/release.h"

#include <time.h>

struct subjects_result {
    strings differing, missing;
};

/* What the record asks of a clean copy. `root` is the user's own, where the released files may lie. */
struct copy_order subjects_order_copy(const struct release *release, const char *root);
/* A file counts only if it was written at `start` or later, and lies inside the root. */
struct subjects_result subjects_compare(const struct release *release, const char *root,
                                        struct timespec start);
/* NULL unless the name leads to a regular file inside the directory. */
const char *subjects_file_inside(const char *directory, const char *name);
bool subjects_has_hash(const char *path, const struct release_file *subject);

#endif
