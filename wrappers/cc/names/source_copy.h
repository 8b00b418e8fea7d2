/* Compiles a copy of a source under the source's name: one whose tables are sorted, or whose directives reach
 * the roots through aliases. Every other byte, and every line number outside a table, is the caller's. */
#ifndef RBCC_SOURCE_COPY_H
#define RBCC_SOURCE_COPY_H

#include "wrappers/cc/names/spelling.h"

/* True if an #include or a #line names a root, and nothing in the source depends on where it lies. */
bool source_copy_is_useful(const struct call *call, const struct argument *source);
/* The source with its tables in order; empty if it has none. */
bool source_copy_sort(struct spelling *spelling, const struct argument *source, struct buffer *text);
/* Puts a copy of `text` in the source's place. Options that it needs are added to `words`. */
bool source_copy_substitute(struct spelling *spelling, struct argument *source, struct span text,
                            strings *words);
/* For Fortran: false if the source is certain not to expand __FILE__. */
bool source_may_expand_file(const struct call *call, const struct argument *source);

#endif
