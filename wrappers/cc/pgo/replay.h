/* Gives a -fprofile-use compile its profile: the recorded one, or the caller's under a name without a path.
 */
#ifndef RBCC_REPLAY_H
#define RBCC_REPLAY_H

#include "wrappers/cc/args/call.h"

struct replay;

/* Runs the compile with more options, silently. */
typedef bool notes_writer(const void *context, const char *options, int *status);

/* Without `has_sources`, as in a link or a configure probe, the profile needs no entry for the call. */
struct replay *replay_new(const struct call *call, bool has_sources);
/* Edits the command line, and touches nothing in the build directory. */
bool replay_for_clang(struct replay *replay, struct cmdline *line, strings *words);
/* Puts the counts beside each object, until replay_end. */
bool replay_for_gcc(struct replay *replay, notes_writer *write_notes, const void *context);
/* Fails if the compile succeeded without the profile. */
bool replay_end(struct replay *replay, bool compiled);
/* True if gcc, under the names that `write_notes` gives it, knows every function that its own counts have. */
bool replay_own_counts_fit(const struct call *call, notes_writer *write_notes, const void *context);

#endif
