/* Builds the source twice, in two private directories, and reports what differs. */
#ifndef RBCC_VERIFY_H
#define RBCC_VERIFY_H

#include "common/os/parallel.h"
#include "machine/variations.h"

struct verify_options {
    strings command, artifacts;
    strings siblings;
    strings tools;      /* The full paths that --tools names. */
    aspect_set varied;  /* 0 for the path alone. */
    const char *record; /* The record that --against names, or NULL. */
    bool json, keep, wants_no_cure;
};

/* Prints its own errors. */
enum outcome verify_run(const struct verify_options *options);

#endif
