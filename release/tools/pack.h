/* The archive of a release's tools is a plain root file system, and the same tools always give the same
 * bytes. */
#ifndef RBCC_RELEASE_TOOLS_PACK_H
#define RBCC_RELEASE_TOOLS_PACK_H

#include "release/release.h"

/* Fails unless the name ends as a tar's does, plain or compressed. */
bool pack_check_name(const char *name);
/* The name chooses the compression. */
bool pack_tools(const struct release *release, const char *name, int descriptor);

#endif
