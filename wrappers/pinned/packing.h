/* A packing is what a packer's command line asks for, as far as the `archives` pin cares. */
#ifndef RBCC_WRAPPERS_PINNED_PACKING_H
#define RBCC_WRAPPERS_PINNED_PACKING_H

#include "common/base/text.h"

struct packing {
    bool creates, unpacks; /* To compare an archive with files counts as unpacking. */
    bool may_update;       /* It adds to the archive if that exists, as zip does. */
    bool is_unclear;       /* It may make an archive, but its options are not understood. */
    bool sets_user, sets_group;
    strings directories; /* Besides the working directory, where it may unpack. */
    const char *archive; /* NULL for a standard stream. */
    size_t word, offset; /* Where on the command line that name stands. */
};

/* `words` starts with the tool's name. */
struct packing packing_of(const char *tool, const strings *words);

#endif
