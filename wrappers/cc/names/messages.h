/* Puts the caller's own names back into a compiler's diagnostics and dependency rules. */
#ifndef RBCC_MESSAGES_H
#define RBCC_MESSAGES_H

#include "wrappers/cc/names/spelling.h"

struct span messages_restore(const struct spelling *spelling, struct span text);
/* For lines that start with a debug name, as in the stack usage of recent gcc. */
struct span messages_restore_debug_names(const struct call *call, struct span text);
/* `output` is the name that the compiler was given for its output. Lines stay broken where they are. */
struct span messages_restore_rules(const struct spelling *spelling, const char *output, struct span text);

#endif
