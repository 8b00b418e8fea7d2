/* clang reads a profile of its own format. One serves every compile, so it is converted once and cached. */
#ifndef RBCC_CONVERTED_H
#define RBCC_CONVERTED_H

#include "wrappers/cc/args/call.h"

/* An inheritable descriptor for RBCC_PROFILE in clang's format, or -1. */
int converted_open(const struct call *call);

#endif
