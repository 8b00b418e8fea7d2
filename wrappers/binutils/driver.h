/* The driver for assemblers and linkers that a build calls itself: they run as called, and their output is
 * cleaned. */
#ifndef RBCC_BINUTILS_DRIVER_H
#define RBCC_BINUTILS_DRIVER_H

#include "wrappers/tool/role.h"

extern const struct driver binutils_driver;

#endif
