/* A foreign profile is one that was trained without rbcc, as upstream projects ship them. It knows a static
 * function by the real name of its source, so the compile that uses it must keep that name. */
#ifndef RBCC_CC_PGO_FOREIGN_H
#define RBCC_CC_PGO_FOREIGN_H

#include "wrappers/cc/args/call.h"

/* True if clang is to read a profile that has one of the sources under the path that the caller gave. */
bool foreign_profile_names_source(const struct call *call);
/* True if gcc is to read counts for an object that rbcc did not compile for training. */
bool foreign_counts_exist(const struct call *call);

#endif
