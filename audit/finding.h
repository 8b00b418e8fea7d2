/* A finding is one place that holds a build path, with what is known about how it got there. */
#ifndef RBCC_FINDING_H
#define RBCC_FINDING_H

#include "common/search/search.h"

/* What kind of thing holds it. */
enum holder {
    HELD_IN_FILE,
    HELD_IN_LOADED_DATA,
    HELD_IN_UNLOADED_DATA,
    HELD_IN_BITCODE,
    HELD_IN_LINK_TARGET,
    HELD_IN_MEMBER_NAME,
    HELD_IN_FILE_NAME,
    HELD_IN_METADATA,
    HELD_IN_BLANK,
};

/* What was looked for. */
enum sought { SOUGHT_ROOT, SOUGHT_MATCH, SOUGHT_HOME, SOUGHT_USER, SOUGHT_HOST };

/* What is known of the file that holds it. */
enum trait {
    TRAIT_SANITIZED = 1, /* It calls a sanitizer. */
    TRAIT_GO = 2,
    TRAIT_FOREIGN = 4,          /* It is not ELF, so the rewriter cannot mend it. */
    TRAIT_MAPPED = 8,           /* All its units have relative directories. */
    TRAIT_WRAPPED = 16,         /* rbcc ran in its build. */
    TRAIT_UNUSED = 32,          /* Nothing refers to the string. */
    TRAIT_PACKED = 64,          /* It lies in a container that the rewriter does not open. */
    TRAIT_PYTHON_SOURCE = 128,  /* The string is a source's name, in bytecode that the rewriter knows. */
    TRAIT_REWRITTEN = 256,      /* The rewriter has just done what it can. */
    TRAIT_TEXT_REWRITTEN = 512, /* It has, with --text. */
};

/* Strings that do not apply are NULL. */
struct finding {
    const char *member; /* Nested ones are joined by `!`. */
    const char *section;
    uint64_t offset; /* Of the string, in its section after decompression, or else in its file or member. */
    const char *text;
    const char *path;     /* The part of `text` that starts at the root. */
    size_t length;        /* The length of the match in `path`. */
    const char *own_text; /* The part of `text` that is nearer to this path than to its neighbours. */
    const char *root;     /* NULL for a match of a pattern. */
    enum sought sought;
    enum spelling spelling;
    enum holder holder;
    const char *unit, *attribute, *symbol, *macro;
    const char *header;    /* The header that defines the macro. */
    const char *generator; /* The generator that wrote the file. */
    unsigned traits;
};

typedef VEC(struct finding) findings;

/* A macro whose value holds a path. */
struct define {
    const char *name, *path;
    const char *header; /* NULL for a -D option. */
};

typedef VEC(struct define) defines;

#endif
