/* A release is what a record says of one build: what was shipped, and how it was made. Its file is an in-toto
 * Statement with SLSA provenance, which docs/record.md describes. */
#ifndef RBCC_RUN_RELEASE_H
#define RBCC_RUN_RELEASE_H

#include "machine/aspects.h"

#include <stdint.h>

/* An artifact or a tool. */
struct release_file {
    const char *name, *sha256;
    const char *version; /* Of a tool. */
};

typedef VEC(struct release_file) release_files;

struct release {
    release_files artifacts; /* Named from the root. */
    release_files tools;
    strings command;
    const char *directory; /* In which the command ran, from the root. */
    strings variables;     /* As NAME=VALUE. */
    aspect_set pins;
    int64_t epoch;      /* -1 if nothing needed one. */
    const char *commit; /* NULL outside a checkout. */
    bool is_clean;
    const char *rbcc_version;
};

bool release_write(const char *path, const struct release *release);
/* The file comes from a stranger. A name that it gives is relative and stays inside the root, or it is
 * refused. */
bool release_read(const char *path, struct release *release);

#endif
