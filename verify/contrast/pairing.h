/* A pairing says which file of one tree or archive stands for which file of another. */
#ifndef RBCC_CONTRAST_PAIRING_H
#define RBCC_CONTRAST_PAIRING_H

#include "common/base/text.h"

struct candidate {
    const char *name;
    uint64_t size;
    size_t number; /* Its place in the caller's own list. */
};

typedef VEC(struct candidate) candidates;

/* One side is NULL for a file without a partner. */
struct partners {
    const struct candidate *sides[2];
};

typedef VEC(struct partners) pairing;

/* Files pair up by name. Those that are left pair up across another compression or another build ID. */
pairing pairing_find(const candidates sides[2]);

#endif
