/* Bookkeeping is what a build system writes for itself: logs, dependency lists, caches and generated
 * makefiles. It names the build directory, and is not compared. What is installed is never bookkeeping,
 * whatever its name. */
#ifndef RBCC_VERIFY_BOOKKEEPING_H
#define RBCC_VERIFY_BOOKKEEPING_H

#include "verify/rebuild.h"

/* `name` is one of those that the build made. `source` is the root of the original. */
bool bookkeeping_is(const struct rebuild *build, const char *source, const char *name);
bool bookkeeping_is_object(const char *name);
/* An object that CMake keeps for itself. It explains a product's difference, but is none by itself. */
bool bookkeeping_is_intermediate(const char *name);

#endif
