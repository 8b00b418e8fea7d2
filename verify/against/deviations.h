/* A deviation is one way in which this build was made otherwise than the record's. Each is a line for the
 * user, and the likeliest causes come first. */
#ifndef RBCC_VERIFY_AGAINST_DEVIATIONS_H
#define RBCC_VERIFY_AGAINST_DEVIATIONS_H

#include "machine/source/clean_copy.h"
#include "release/release.h"

enum tool_state { TOOL_CHANGED, TOOL_MISSING, TOOL_EXTRA, TOOL_UNUSED };

struct tool_deviation {
    const struct release_file *theirs, *ours; /* Either may be NULL. */
    enum tool_state state;
};

typedef VEC(struct tool_deviation) tool_deviations;

extern const char *const deviations_states[];

/* What is known before the build. */
strings deviations_of_source(const struct release *theirs, const struct release *ours,
                             const struct clean_copy *copy);
/* The record's tools that this machine lacks, or has with other bytes. */
tool_deviations deviations_of_machine(const struct release *theirs);
/* Adds what only the build shows: the tools that it used in their place, or besides, or did not use. */
void deviations_add_used(tool_deviations *found, const struct release *theirs, const struct release *ours,
                         bool is_complete);
/* Gives one line for each package. */
strings deviations_of_tools(tool_deviations *found);
/* The variables and the tools count for nothing in the tools' root, which has the record's. */
strings deviations_of_call(const struct release *theirs, const struct release *ours, bool is_in_root);

#endif
