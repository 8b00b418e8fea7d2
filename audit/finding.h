/* A place where a build path is, and what is known about how it got there. */
#ifndef RBCC_FINDING_H
#define RBCC_FINDING_H

#include "common/search.h"

/* What kind of thing holds it. */
enum holder {
    HELD_IN_FILE,
    HELD_IN_LOADED_DATA,
    HELD_IN_UNLOADED_DATA,
    HELD_IN_BITCODE,
    HELD_IN_LINK_TARGET,
    HELD_IN_MEMBER_NAME,
    HELD_IN_BLANK,
};

/* Strings that do not apply are NULL. */
struct finding {
    const char *member; /* Nested ones are joined by `!`. */
    const char *section;
    uint64_t offset; /* Of the string, in its section after decompression, or else in its file or member. */
    const char *text;
    const char *path; /* The part of `text` that starts at the root. */
    const char *root; /* NULL for a match of the user's pattern. */
    enum spelling spelling;
    enum holder holder;
    const char *unit, *attribute, *symbol, *macro;
    bool sanitized; /* Its file calls a sanitizer. */
};

typedef VEC(struct finding) findings;

/* A macro whose value holds a path. */
struct define {
    const char *name, *path;
};

typedef VEC(struct define) defines;

#endif
