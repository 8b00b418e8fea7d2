/* A stand-in is a directory in memory that covers a real one and shows the same entries, and one more. It
 * gives a mount point where the user may not make one. It is read-only, so that no write to it can be lost.
 */
#ifndef RBCC_MACHINE_STAND_IN_H
#define RBCC_MACHINE_STAND_IN_H

#include "common/base/text.h"

/* Shows the entries of `original` at `at`, with an empty directory `extra`, which may be several deep. */
bool stand_in_mount(const char *original, const char *at, const char *extra);
/* Makes `directory` exist in this mount namespace. `spare` is any other directory, and stays as it is. */
bool stand_in_provide(const char *directory, const char *spare);

#endif
