/* A glob is a pattern with wildcards that selects files or macros. Settings and options share one dialect. */
#ifndef RBCC_GLOBS_H
#define RBCC_GLOBS_H

#include "common/base/text.h"

/* True if any of the globs matches. A directory stands for everything in it, and {a,b} for either. */
bool globs_match(const strings *globs, const char *name);
/* Appends the files that a glob, relative to `root`, matches. */
void globs_expand(const char *glob, const char *root, strings *files);
/* Without a leading / or ./, which say only that it starts at the root. */
const char *globs_without_anchor(const char *glob);
/* A glob that matches this name alone. */
const char *globs_literal(const char *name);
/* The glob, and if it starts with a name of the root, what follows that too. */
strings globs_from_root(const char *glob, const char *root);

#endif
