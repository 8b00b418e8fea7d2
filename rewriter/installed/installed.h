/* The files of an installed tree that are no ELF files or archives of them. */
#ifndef RBCC_INSTALLED_H
#define RBCC_INSTALLED_H

#include "rewriter/batch.h"

/* With --text, fills in the file's new contents. In any case it reports what stays, or sets `needs_audit`. */
bool installed_rewrite(struct batch_file *file, const struct rewrite_options *options);
/* Replaces a symbolic link, or reports it. */
void installed_rewrite_link(const char *path, const struct rewrite_options *options, struct report *report);

#endif
