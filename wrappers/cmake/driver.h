/* The driver for CMake. It lets CMake find and record the real compilers, and puts rbcc before each as a
 * launcher. */
#ifndef RBCC_CMAKE_DRIVER_H
#define RBCC_CMAKE_DRIVER_H

#include "wrappers/tool/role.h"

extern const struct driver cmake_driver;

#endif
