/* The macros that give a date, under the pins `clock` and `dates`. A compiler that takes one of them from the
 * clock or from a file, whatever SOURCE_DATE_EPOCH says, gets it as an option. */
#ifndef RBCC_WRAPPERS_CC_DATE_MACROS_H
#define RBCC_WRAPPERS_CC_DATE_MACROS_H

#include "wrappers/cc/args/call.h"

void date_macros_add(const struct call *call, strings *options);

#endif
