/* The globs in settings, which select sources and macros. */
#ifndef RBCC_GLOBS_H
#define RBCC_GLOBS_H

#include "common/base/text.h"

/* True if any of the globs matches. A directory stands for everything in it, and {a,b} for either. */
bool globs_match(const strings *globs, const char *name);
/* Appends the files that a glob, relative to `root`, matches. */
void globs_expand(const char *glob, const char *root, strings *files);
/* A glob that matches this name alone. */
const char *globs_literal(const char *name);
/* The globs, relative to `root`, that one item of a list stands for. People separate globs by spaces or
 * semicolons, and write backslashes or the root's own name. An item that fits a file as it is keeps that
 * meaning. */
strings globs_as_meant(const char *item, const char *root);

#endif
