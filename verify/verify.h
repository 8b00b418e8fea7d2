/* Builds the source twice, in two private directories, and reports what differs. */
#ifndef RBCC_VERIFY_H
#define RBCC_VERIFY_H

#include "common/parallel.h"

struct verify_options {
    strings command, artifacts;
    bool json, keep;
};

/* Prints its own errors. */
enum outcome verify_run(const struct verify_options *options);

#endif
