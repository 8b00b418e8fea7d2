/* date, under the pins. The supervisor stops its clock, so only the dates of files are left to do here. */
#ifndef RBCC_WRAPPERS_PINNED_DATE_H
#define RBCC_WRAPPERS_PINNED_DATE_H

#include "common/os/process.h"

/* Returns only on failure. */
bool date_run(struct command *command, int *status);

#endif
