/* Lays an object's strings, tables and symbols out anew, so that their order says nothing of the order in
 * which the compiler met the rows. A section stays as it is unless every reference to it can be followed. */
#ifndef RBCC_SORT_REARRANGE_H
#define RBCC_SORT_REARRANGE_H

#include "rewriter/sort/elf_table.h"

bool rearrange_object(struct elf *elf, const elf_tables *tables);

#endif
