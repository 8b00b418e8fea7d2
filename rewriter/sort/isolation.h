/* A table is isolated if no compiler can have seen its rows while it made code. Only then may the rows move
 * in a finished file: an optimiser copies the keys that it sees into instructions, where nothing can find
 * them. */
#ifndef RBCC_SORT_ISOLATION_H
#define RBCC_SORT_ISOLATION_H

#include "rewriter/sort/elf_table.h"

/* Fails, with the reason, unless every table whose rows would move is known to be isolated. */
bool isolation_check(const struct elf *elf, const elf_tables *tables);

#endif
