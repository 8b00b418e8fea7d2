/* Where a pin would show to a tar that only reads an archive. */
#ifndef RBCC_WRAPPERS_PINNED_UNPACKING_H
#define RBCC_WRAPPERS_PINNED_UNPACKING_H

#include "common/os/process.h"

#include <sys/stat.h>

/* Has the supervisor remember that this file was pinned, and what its packer was asked for. */
void unpacking_note_pinned(const struct stat *archive, uint32_t wishes);
uint32_t unpacking_wishes_of(const struct stat *archive);
/* Runs tar --compare, and overlooks what the pin has changed. `archive` may be NULL. */
bool unpacking_compare(const char *archive, struct command *command, int *status);
/* Tells the run if root would have got special modes from this archive, which the pinned user does not. */
void unpacking_check_modes(const char *archive, const struct command *command);

#endif
