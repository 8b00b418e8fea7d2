/* Plans and runs a call of a parser or scanner generator. */
#ifndef RBCC_GENERATOR_H
#define RBCC_GENERATOR_H

#include "wrappers/tool/role.h"

extern const struct driver generator_driver;

#endif
