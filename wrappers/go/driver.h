/* The driver for the go command. */
#ifndef RBCC_GO_DRIVER_H
#define RBCC_GO_DRIVER_H

#include "wrappers/tool/role.h"

extern const struct driver go_driver;

#endif
