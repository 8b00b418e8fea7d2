/* __DATE__, __TIME__ and __TIMESTAMP__ under the pins, for compilers that do not take them from
 * SOURCE_DATE_EPOCH. */
#ifndef RBCC_WRAPPERS_CC_ARGS_DATE_MACROS_H
#define RBCC_WRAPPERS_CC_ARGS_DATE_MACROS_H

#include "wrappers/cc/args/cmdline.h"
#include "wrappers/tool/probe.h"

/* The options that define them. */
strings date_macros_for(const struct cmdline *line, const struct abilities *compiler);

#endif
