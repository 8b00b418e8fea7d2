/* The walker opens containers: archives, compressed streams and file system images. It shows their parts to a
 * visitor, which decides what to do with each, and whether to open that in turn. The audit and diff are
 * visitors. */
#ifndef RBCC_ARCHIVE_WALKER_H
#define RBCC_ARCHIVE_WALKER_H

#include "formats/archive/magic.h"
#include "formats/archive/stream.h"

struct attribute {
    const char *name;
    struct span value;
};

/* How a container describes one member. Strings that do not apply are NULL. All of it lasts only for the
 * visit. */
struct member_header {
    const char *name; /* NULL for the contents of a compressed stream. */
    const char *symbolic_link, *hard_link, *owner;
    mode_t mode;
    int64_t time, user, group;
    dev_t device;
    uint64_t inode; /* Members with the same one, other than 0, are one file. */
    VEC(struct attribute) attributes;
    struct span stored; /* The header as it stands in the container, where that holds more than the above. */
};

struct walker;

struct visitor {
    /* `contents` is NULL for a member that has none. */
    void (*member)(struct walker *walker, const struct format *format, const struct member_header *header,
                   struct stream *contents);
    /* Bytes that describe the container as a whole. */
    void (*metadata)(struct walker *walker, struct span bytes);
    /* Bytes at this position that belong to no member, and may be of any kind. */
    void (*unlisted)(struct walker *walker, uint64_t position, struct span bytes);
    /* A part cannot be read. The error is set. */
    void (*damage)(struct walker *walker);
};

/* A visitor's own state starts with this. */
struct walker {
    const struct visitor *visitor;
    uint64_t limit;  /* The bytes that one file may expand to. */
    uint64_t budget; /* What is left of those. */
    size_t failures; /* The visitor counts them. */
    bool stopped;    /* The visitor wants no more. */
};

/* Counts expanded bytes. False once they are past the limit. */
bool walker_spend(struct walker *walker, uint64_t size);
/* The rest of the stream, in memory or mapped. Empty, after a report of damage, if that fails. */
struct span walker_hold(struct walker *walker, struct stream *stream);

#endif
