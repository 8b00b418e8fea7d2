/* The members of a container, as the walker shows them. Their contents wait in a spool. */
#ifndef RBCC_CONTRAST_MEMBERS_H
#define RBCC_CONTRAST_MEMBERS_H

#include "formats/archive/spool.h"
#include "formats/archive/walker.h"

struct packed {
    const char *name;       /* Empty for the contents of one compressed stream. */
    const char *stamp;      /* The member's date and owner, in words. */
    const char *attributes; /* The member's extended attributes, as text. */
    const char *hard_link;  /* The member whose other name it is, or "". */
    int64_t user;
    unsigned mode;
    bool is_link; /* The contents are its target. */
    size_t offset, size;
};

struct unpacked {
    VEC(struct packed) members;
    const char *format; /* The format's name, such as "tar"; NULL for one compressed stream. */
    struct spool spool;
    struct span contents; /* The view of the spool. */
};

/* False if the bytes are no container, are damaged, or expand past the audit's limit. Large ones must lie in
 * a mapped file, whose pages are given back. */
bool members_unpack(struct span bytes, struct unpacked *out);
struct span members_contents(const struct unpacked *archive, const struct packed *member);
void members_free(struct unpacked *archive);
/* One extended attribute as text. */
const char *members_attribute_text(struct attribute attribute);

#endif
