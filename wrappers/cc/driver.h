/* The driver for C, C++ and Fortran compilers. */
#ifndef RBCC_CC_DRIVER_H
#define RBCC_CC_DRIVER_H

#include "wrappers/tool/role.h"

extern const struct driver compiler_driver;

#endif
