/* What one `rbpath run` is asked for, and what it knows as it goes. */
#ifndef RBCC_RUN_STATE_H
#define RBCC_RUN_STATE_H

#include "machine/pins.h"
#include "run/verdict.h"

struct run_request {
    strings command;
    strings pins;      /* Added to those of the settings. */
    strings artifacts; /* Globs, in place of those of the settings. */
    const char *place; /* Where the path pin shows the tree; NULL for the default. */
    strings
        outputs; /* The record and the tools' archive, by their full paths. With any, the files are noted. */

    /* verify's trials judge the products themselves, and set this. */
    int refusals; /* A descriptor that gets the reason if the build cannot start, or 0. */

    /* For the check of a release, whose pins are `pins` alone. */
    const struct copy_order *rebuilds; /* What its record asks of the copy; else NULL. */
    int log;                           /* A descriptor for the build's output, or 0. */
};

struct run {
    const struct run_request *request;
    struct roots original; /* The user's own. */
    struct roots roots;    /* Of the tree that is built, as it is outside the build's namespaces. */
    const char *here;      /* The working directory, from the root. */
    struct copy_order order;
    struct clean_copy copy;
    struct pins pins;
    struct events events;
    struct timespec start; /* By the clock that dates files, which faketime does not move. */
    strings globs, artifacts;
    enum verdict verdict;
};

#endif
