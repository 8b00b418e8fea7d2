/* A search finds directories in any bytes, in every spelling that tools are known to give them. */
#ifndef RBCC_SEARCH_H
#define RBCC_SEARCH_H

#include "common/search/hit.h"

enum { SEARCH_MOST_HITS = 1000000 };

struct search;

/* The roots are absolute, without a final slash. A search may be shared between threads. */
struct search *search_new(const strings *roots);
/* Adds short directories. They are found only with slashes or backslashes, and in guards and symbols. */
void search_add_common(struct search *search, const strings *directories);
/* Appends the hits, in order and without overlaps. Pieces count only in machine code's files, so they are
 * optional. */
void search_run(const struct search *search, struct span bytes, bool pieces, hits *found);
/* Adds bytes, such as a magic number, whose places the same pass is to give. */
void search_add_mark(struct search *search, struct span mark);
/* search_run, which also appends the places of the marks, in order. False if it stopped at the limit. */
bool search_run_marked(const struct search *search, struct span bytes, bool pieces, hits *found,
                       offsets *marks);
/* The string around a hit, as plain text of bounded length, and the offset where it starts. */
const char *search_excerpt(struct span bytes, const struct hit *hit, size_t *start);

#endif
