/* Finds the size of a table's rows and the places of its keys: from DWARF, from the user, or from a built-in
 * rule. */
#ifndef RBCC_SORT_LAYOUT_H
#define RBCC_SORT_LAYOUT_H

#include "rewriter/sort/elf_table.h"

/* Drops the variables that are no arrays, or of another type than their rule's. */
bool layout_tables(const struct memory *memory, elf_tables *tables);
/* Reads OFFSET or OFFSET:TYPE. The size of a pointer is left at 0. */
bool layout_parse_key(const char *text, size_t row_size, struct dwarf_member *key);

#endif
