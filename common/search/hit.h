/* A hit is one place where a search has found a directory, in one of its spellings. */
#ifndef RBCC_SEARCH_HIT_H
#define RBCC_SEARCH_HIT_H

#include "common/base/text.h"

enum spelling {
    SPELLED_PLAINLY,
    SPELLED_AS_GUARD,
    SPELLED_WITH_HASHES,
    SPELLED_IN_UTF16,
    SPELLED_IN_UTF32,
    SPELLED_IN_PIECES,
    SPELLED_AS_SYMBOL,
    SPELLED_AS_IDENTIFIER,
    SPELLED_WITH_ESCAPES,
    SPELLED_WITH_BACKSLASHES
};

struct hit {
    size_t offset, length;
    enum spelling spelling;
    const char *root;
};

typedef VEC(struct hit) hits;
typedef VEC(size_t) offsets;

#endif
