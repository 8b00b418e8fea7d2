/* A driver is the code that wraps one kind of tool. This table has a row for every tool that rbcc wraps. */
#ifndef RBCC_DRIVERS_H
#define RBCC_DRIVERS_H

#include "wrappers/tool/role.h"

extern const struct role drivers[];

#endif
