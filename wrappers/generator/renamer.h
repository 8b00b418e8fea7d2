/* The driver for generators that need no knowledge of their options: arguments get aliases, and the aliases
 * are mapped in what the tool wrote. */
#ifndef RBCC_RENAMER_H
#define RBCC_RENAMER_H

#include "wrappers/generator/renamer_row.h"
#include "wrappers/tool/role.h"

extern const struct driver renamer_driver;

#endif
