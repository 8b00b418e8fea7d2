/* One check of a release against its record. */
#ifndef RBCC_VERIFY_AGAINST_CHECK_H
#define RBCC_VERIFY_AGAINST_CHECK_H

#include "release/subjects.h"
#include "run/state.h"
#include "verify/against/deviations.h"
#include "verify/verify.h"

struct check {
    const struct verify_options *options;
    const char *record;
    struct release theirs, ours;
    struct run_request request;
    struct run run;

    strings source, call; /* Deviations. */
    tool_deviations tools;
    bool knows_tools;      /* All that the build used was compared with the record's. */
    strings origins;       /* How many of the root's tools came from where, in words. */
    release_files lacking; /* The record's tools that could not be found. */
    strings others;        /* What the build read that no record may hold. */
    struct subjects_result result;
    strings made_instead;
    const char *error;
};

void check_print_text(struct check *check);
void check_print_json(struct check *check);

#endif
