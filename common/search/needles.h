/* A needle is one spelling of one directory that a search looks for. Only the search's own files include
 * this. */
#ifndef RBCC_SEARCH_NEEDLES_H
#define RBCC_SEARCH_NEEDLES_H

#include "common/search/hit.h"
#include "common/search/prefilter.h"

enum { PIECE = 8 };

enum needle_kind { NEEDLE_ROOT, NEEDLE_COMMON, NEEDLE_WIDE, NEEDLE_PIECES, NEEDLE_NAME_PART, NEEDLE_MARK };

/* One pass looks for every needle's anchor, and the rest is checked only there. A root's anchor is its
 * longest run of letters and digits, which no narrow spelling disturbs. */
struct needle {
    enum needle_kind kind;
    const char *root;
    enum spelling spelling;
    struct span text; /* Little-endian. Big-endian text holds the same bytes, less its last zeros. */
    size_t unit, anchor, anchor_size;
};

struct search {
    VEC(struct needle) needles;
    VEC(struct needle) identifiers; /* Tried only in a name that has one of the parts. */
    struct prefilter filter;
    unsigned marks;
};

static inline struct span anchor_of(const struct needle *needle)
{
    return (struct span){needle->text.data + needle->anchor, needle->anchor_size};
}

#endif
