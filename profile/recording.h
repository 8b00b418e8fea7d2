/* A recording is a training profile without paths or stamps. docs/profiles.md describes its text form. */
#ifndef RBCC_RECORDING_H
#define RBCC_RECORDING_H

#include "formats/gcov.h"

/* The name of the object that holds clang's functions, which belong to a whole program. */
#define RECORDING_PROGRAM "*"

/* A count, or the function that an indirect call reached. */
struct value {
    uint64_t number;
    const char *function;
    const char *object; /* If that function is static. */
};

struct counters {
    const char *kind;
    VEC(struct value) values;
};

struct function {
    const char *name, *file; /* The file is "" if it is not known. */
    uint64_t line, checksum;
    uint64_t ident; /* Only a static function that LTO lets other objects call has an ident. */
    VEC(struct counters) counters;
};

struct source {
    const char *name, *hash;
};

struct object {
    const char *name;
    VEC(struct source) sources; /* The one that was compiled comes first. */
    bool uses_lto;
    VEC(numbers) summaries; /* None if training never ran it. */
    VEC(struct function) functions;
};

struct recording {
    const char *compiler; /* The compiler's name and version, such as "gcc 12.2". */
    strings flags;        /* The flags of clang's text format. */
    VEC(struct object) objects;
};

bool recording_is(struct span text);
/* With a `source`, only the objects that were compiled from it are read. */
bool recording_parse(struct span text, const char *source, struct recording *recording);
bool recording_read(const char *path, const char *source, struct recording *recording);
/* Objects and functions by name. */
void recording_sort(struct recording *recording);
struct span recording_text(const struct recording *recording);
const char *recording_value_text(const struct value *value);
/* Finds a function in a sorted object, or gives NULL. */
const struct function *recording_function(const struct object *object, const char *name);
int recording_compare_functions(const void *a, const void *b);

#endif
