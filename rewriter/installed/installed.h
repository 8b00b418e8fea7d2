/* The files of an installed tree that are no ELF files or archives of them. */
#ifndef RBCC_INSTALLED_H
#define RBCC_INSTALLED_H

#include "rewriter/batch.h"

/* Fills in the file's new contents. */
bool installed_rewrite(struct batch_file *file, const struct rewrite_options *options);
/* Replaces a symbolic link if it needs that. False if it does, and still stands as it was. */
bool installed_rewrite_link(const char *path, const struct rewrite_options *options, struct report *report);

#endif
