/* Recognises a root that the compiler has cut into operands and constants. */
#ifndef RBCC_SEARCH_PIECES_H
#define RBCC_SEARCH_PIECES_H

#include "common/search/needles.h"

/* An inlined strcpy keeps the start of a path in one place, and the rest in operands. */
bool search_match_pieces(const struct needle *needle, struct span bytes, size_t at, struct hit *hit,
                         unsigned *tries);

#endif
