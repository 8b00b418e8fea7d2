/* The notes of a compile with --coverage tell gcov where the sources are. A wrapped generator has put mapped
 * names into its #line directives, which lead to a file only from the root. */
#ifndef RBCC_CC_PGO_NOTES_H
#define RBCC_CC_PGO_NOTES_H

#include "wrappers/cc/args/call.h"

/* Gives those sources their real names back. */
bool notes_restore(const struct call *call);

#endif
