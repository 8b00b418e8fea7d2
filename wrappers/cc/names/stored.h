/* Puts mapped names in place of the aliases that a compiler stored in its output. Nothing changes its size or
 * its place: a string is either shortened and filled with NULs, or padded with slashes. */
#ifndef RBCC_STORED_H
#define RBCC_STORED_H

#include "wrappers/cc/names/spelling.h"

struct stored_edit {
    const aliases *aliases;
    map in_program, in_types; /* Prefixes, for loaded data and for CTF and BTF. */
    bool must_pad;
    const map
        *roots; /* If set, aliases from other compiles are padded too, by the root that holds the file. */
};

enum stored_result {
    STORED_NONE,
    STORED_EDITED,
    STORED_IN_PIECES, /* Part of a name is in the code, so all stay as they are, and still equal each other.
                       */
};

/* `bytes` is an object or a program, which is edited in place, or assembly text, which is replaced. Bitcode
 * stays. */
enum stored_result stored_map(const struct stored_edit *edit, struct span *bytes);

#endif
