/* Puts rewritten files on the disk. */
#ifndef RBCC_STORE_H
#define RBCC_STORE_H

#include "rewriter/batch.h"
#include "rewriter/file_groups.h"

/* `files` has an entry for each of the group. On failure, `culprit` is the number of the file at fault. */
bool store_group(const subjects *group, struct batch_file *files, const struct rewrite_options *options,
                 size_t *culprit);

#endif
