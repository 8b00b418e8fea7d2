/* Puts stubs in the way of date and the packers, for the pins that need them. */
#ifndef RBCC_RUN_STUBS_H
#define RBCC_RUN_STUBS_H

#include "machine/pins.h"

/* In the process that becomes the build. Where it has mounts of its own, a stub covers the real tool, so that
 * a full path reaches it too. Elsewhere the stubs go first on PATH. */
bool stubs_install(struct pins *pins);

#endif
