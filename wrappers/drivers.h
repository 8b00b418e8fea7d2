/* Every tool that rbcc wraps. */
#ifndef RBCC_DRIVERS_H
#define RBCC_DRIVERS_H

#include "wrappers/tool/role.h"

extern const struct role drivers[];

#endif
