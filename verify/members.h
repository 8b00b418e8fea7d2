/* An archive's members, in memory. */
#ifndef RBCC_MEMBERS_H
#define RBCC_MEMBERS_H

#include "common/base/text.h"

struct packed {
    const char *name;
    const char *stamp; /* Its date and owner. */
    size_t number;     /* Its place before sorting. */
    unsigned mode;
    bool is_link; /* The contents are its target. */
    struct buffer contents;
};

struct unpacked {
    VEC(struct packed) members;
    const char *format; /* Such as "tar", or ""; NULL for one compressed stream. */
};

/* False if the bytes are no archive, are damaged, or hold more than 2 GiB. */
bool members_unpack(struct span bytes, struct unpacked *out);
void members_sort(struct unpacked *archive);
void members_free(struct unpacked *archive);

#endif
