/* Removes build paths from ELF files and archives, and sorts their tables. Either job may have no rules. */
#ifndef RBCC_REWRITE_H
#define RBCC_REWRITE_H

#include "rewriter/options.h"

/* Prints a line for each file that changes. What remains is for the audit to say. */
enum outcome rewrite_paths(struct rewrite_options *options, const strings *paths);
/* After rewrite_paths, this gives the files that the audit is to read. */
tree rewrite_results(const struct rewrite_options *options, const strings *paths);

#endif
