/* Compares two profiles. */
#ifndef RBCC_DIFF_H
#define RBCC_DIFF_H

#include "profile/recording.h"

/* A recording, a trained tree, or one file of a compiler's. */
bool diff_load(const char *path, struct recording *recording);
/* A line for each function that differs, the largest change first. */
strings diff_recordings(const struct recording *first, const struct recording *second);

#endif
