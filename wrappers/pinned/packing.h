/* A packing is what a packer's command line asks for, as far as the `archives` pin cares. */
#ifndef RBCC_WRAPPERS_PINNED_PACKING_H
#define RBCC_WRAPPERS_PINNED_PACKING_H

#include "common/base/text.h"

struct packing {
    bool creates, unpacks; /* Neither, for any other use, and for one that is not understood. */
    bool may_update;       /* It adds to the archive if that exists, as zip does. */
    bool sets_user, sets_group;
    const char *archive; /* NULL for a standard stream. */
    size_t word, offset; /* Where on the command line that name stands. */
};

/* `words` starts with the tool's name. */
struct packing packing_of(const char *tool, const strings *words);

#endif
