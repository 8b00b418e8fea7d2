/* ar archives, GNU and BSD, with their symbol index and long names. */
#ifndef RBCC_AR_H
#define RBCC_AR_H

#include "common/os/replace.h"

enum member_kind {
    MEMBER_FILE,
    MEMBER_LONG_NAMES,
    MEMBER_UNKNOWN,
    MEMBER_INDEX,
    MEMBER_WIDE_INDEX,
    MEMBER_BSD_INDEX,
    MEMBER_WIDE_BSD_INDEX
};

struct member {
    const char *name;
    enum member_kind kind;
    size_t offset;           /* The offset of the member's header. */
    struct span inline_name; /* BSD keeps a long name before the data. */
    struct span data;
    uint64_t outside_size; /* In a thin archive, the size of the file that it names. */
    bool is_nested;        /* That file is an archive, and the header has an offset in it. */
    pieces replacement;    /* New data, unless empty. */
};

struct ar {
    struct span file;
    VEC(struct member) members;
};

/* False for thin archives, whose members are other files. */
bool ar_is(struct span bytes);
bool ar_is_thin(struct span bytes);
bool ar_open(struct ar *archive, struct span file);
/* Call this before ar_write if the members of a thin archive got new names. */
bool ar_store_names(struct ar *archive);
/* Owners become 0, modes 644, and no date is later than `latest`. The file's memory is edited. */
bool ar_write(struct ar *archive, uint64_t latest, pieces *out);

#endif
