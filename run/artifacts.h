/* The artifacts of a build are the files that are shipped, as --artifact or RBCC_ARTIFACT names them. */
#ifndef RBCC_RUN_ARTIFACTS_H
#define RBCC_RUN_ARTIFACTS_H

#include "machine/pins.h"

#include <time.h>

/* Appends them, sorted. False, with a message, if a glob matches nothing: a check of no file must not pass
 * for a clean one. */
bool artifacts_find(const strings *globs, const char *root, strings *files);
/* For the pin `archives`: rewrites the archives among them. False,
 * with a message, if one is refused. */
bool artifacts_pin(const strings *files, const struct pins *pins, struct timespec start);

#endif
