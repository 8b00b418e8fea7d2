/* Options that give a profile names, and make it vary less between runs. */
#ifndef RBCC_PGO_OPTIONS_H
#define RBCC_PGO_OPTIONS_H

#include "wrappers/cc/args/call.h"

/* They go before the caller's, which therefore win. */
void pgo_add_options(const struct call *call, strings *words);

#endif
