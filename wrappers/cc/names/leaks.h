/* Looks in a compiler's output for real names that should have been mapped. */
#ifndef RBCC_LEAKS_H
#define RBCC_LEAKS_H

#include "wrappers/cc/args/call.h"

/* True if clang has named a lambda, or a type without a name, by a real path. */
bool leaks_in_type_name(const struct call *call, struct span output);
/* The first path that the compiler stored unmapped, or NULL. A path that the caller wrote does not count. */
const char *leaks_first(const struct call *call, struct span output, bool in_debug_data_too);

#endif
