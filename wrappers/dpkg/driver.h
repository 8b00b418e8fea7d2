/* Takes over from dpkg's -ffile-prefix-map, which leaks from every package that records its flags. A gcc that
 * is called by its full path cannot be wrapped, but it looks for its compiler proper on COMPILER_PATH. */
#ifndef RBCC_DPKG_DRIVER_H
#define RBCC_DPKG_DRIVER_H

#include "wrappers/tool/role.h"

extern const struct driver compiler_proper_driver;

/* For `rbpath run`: sets the environment, if the root is a Debian source package. */
bool dpkg_take_over_flag(const struct role *roles, const char *root, const char *target);

#endif
