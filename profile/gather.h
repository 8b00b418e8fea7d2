/* Collects what training left in some directories or files. */
#ifndef RBCC_GATHER_H
#define RBCC_GATHER_H

#include "profile/recording.h"

/* For `replay`, everything must have a name and a source; otherwise what lacks one is numbered. */
bool gather_profiles(const strings *paths, bool for_replay, struct recording *recording);

#endif
