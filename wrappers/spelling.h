/* Other names for a compiler's inputs, which are the same in every build directory. */
#ifndef RBCC_SPELLING_H
#define RBCC_SPELLING_H

#include "wrappers/call.h"

#define SPELLING_ALIASES "/proc/self/fd/"
#define SPELLING_HERE "/proc/self/cwd"

/* A directory that the compiler inherits as a descriptor. */
struct alias {
    const char *name;     /* Ends in a slash. */
    const char *original; /* What the caller's paths have in its place: it ends in a slash, or is empty. */
    int descriptor;
};

struct spelling {
    VEC(struct alias) aliases;
    const char *root; /* If set, the compiler runs there, and every relative name is a mapped one. */
};

/* The root that maps to `.`, if the compile would mean the same when run there; else NULL. */
const char *spelling_movable_root(const struct call *call);
/* Opens an alias for `directory` that stands for `original`. Returns its name, or NULL. */
const char *spelling_open(struct spelling *spelling, const char *directory, const char *original);
/* The other name of a path, or NULL if it needs none. Without `may_be_mapped_name`, that is always an alias.
 */
const char *spelling_of(struct spelling *spelling, const struct call *call, const char *path,
                        bool may_be_mapped_name);
/* Plain prefixes that give each aliased path what `prefixes` give its original, shortest first. */
map spelling_prefixes(const struct spelling *spelling, const map *prefixes);
/* The start of the caller's own spelling of a path that starts with an alias, and the alias's length; or
 * NULL. */
const char *spelling_original(const struct spelling *spelling, struct span path, size_t *length);
/* What precedes a file's name in its path, as an alias's `original`. */
const char *spelling_directory_of(const char *path);
void spelling_close(struct spelling *spelling);

#endif
