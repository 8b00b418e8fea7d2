/* A copy is the source tree as one of verify's builds gets it: with its dates, modes and links, but for what
 * is varied. */
#ifndef RBCC_VERIFY_COPY_H
#define RBCC_VERIFY_COPY_H

#include "common/project/map.h"
#include "verify/builds.h"

/* Makes it in `build->stored`. `first` is the build that this one varies, or NULL. `moved` leads from the
 * original to the place where the build will see the copy. */
bool copy_source(const struct rebuilder *rebuilder, const struct rebuild *first, const struct rebuild *build,
                 const map *moved);

#endif
