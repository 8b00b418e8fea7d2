/* Tells a file's format by its first bytes. */
#ifndef RBCC_MAGIC_H
#define RBCC_MAGIC_H

#include "common/text.h"

enum { MAGIC_HEAD = 512 };

enum packing {
    PACKED_BINARY,
    PACKED_ARCHIVE,
    PACKED_STREAM,
    PACKED_RPM,
    PACKED_AFTER_PREFIX,
    PACKED_OPAQUELY
};

struct archive;

struct format {
    const char *name;
    size_t offset;
    struct span magic;
    enum packing packing;
    int (*enable)(struct archive *);
    bool (*confirm)(struct span head); /* Where the magic alone says too little. */
};

/* NULL for plain bytes. */
const struct format *magic_format(struct span head);

#endif
