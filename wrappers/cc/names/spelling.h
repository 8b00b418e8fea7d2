/* A spelling is the set of other names that one run gives a compiler's inputs, which are the same in every
 * build directory. */
#ifndef RBCC_SPELLING_H
#define RBCC_SPELLING_H

#include "wrappers/cc/args/call.h"
#include "wrappers/tool/alias.h"

/* A directory that the compiler is given by a relative name. */
struct relative_name {
    const char *name,
        *original; /* Each ends in a slash, or is empty. They are equal if the caller wrote it. */
};

struct spelling {
    const struct call *call;
    aliases aliases;
    const map *fitted; /* An alias is made long enough for what these put in its place. May be NULL. */
    VEC(struct relative_name) relative_names;
    const char *directory; /* If set, the compiler runs there. */
    const char *scratch;   /* A private directory, once one is needed. */
    unsigned places;
};

/* Opens an alias for `directory` that stands for `original`. Returns its name, or NULL. */
const char *spelling_open(struct spelling *spelling, const char *directory, const char *original);
/* The path through an alias, if a map applies to it, or with `relative_too` if it is relative. Else `path`
 * itself. NULL on failure. */
const char *spelling_alias(struct spelling *spelling, const char *path, bool relative_too);
/* Gives the input its alias, unless it must keep its name. */
bool spelling_alias_input(struct spelling *spelling, struct argument *input, bool relative_too);
/* A new directory inside the private one, or NULL. */
const char *spelling_place(struct spelling *spelling);
/* Closes the descriptors, and removes the private directory. */
void spelling_end(const struct spelling *spelling);

#endif
