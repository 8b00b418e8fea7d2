/* Puts the caller's own names back into what a compiler wrote about its inputs. */
#ifndef RBCC_RESTORE_H
#define RBCC_RESTORE_H

#include "wrappers/spelling.h"

struct span restore_diagnostics(const struct spelling *spelling, struct span text);
/* Also breaks the lines where this compiler would have. */
struct span restore_dependencies(const struct spelling *spelling, const struct call *call, struct span text);

#endif
