/* Options that give a profile names, and make it vary less between runs. */
#ifndef RBCC_STEADYING_H
#define RBCC_STEADYING_H

#include "wrappers/call.h"

/* They go before the caller's, which therefore win. */
void steadying_add(const struct call *call, strings *words);

#endif
