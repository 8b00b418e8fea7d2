/* The artifacts of a build are the files that are shipped, as --artifact or RBCC_ARTIFACT names them. */
#ifndef RBCC_RUN_ARTIFACTS_H
#define RBCC_RUN_ARTIFACTS_H

#include "run/state.h"

/* A glob that matches nothing is an event: a check of no file must not pass for a clean one. */
void artifacts_find(struct run *run);
/* True for a file that this run has made or changed. */
bool artifacts_is_new(const struct run *run, const char *path);
/* For the pin `archives`: rewrites the new archives among them that are not pinned yet. */
void artifacts_pin(const struct run *run);
/* Brings the new ones from the clean copy into the user's tree. All are on the disk before the first takes
 * its place. */
bool artifacts_deliver(const struct run *run);
/* Root's files in another user's checkout belong to that user. */
void artifacts_give_to_owner(const struct run *run, const char *path);

#endif
