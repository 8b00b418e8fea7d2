/* Lays an object's strings, tables and symbols out anew, so that their order says nothing of the order in
 * which the compiler met the rows. A section stays as it is unless every reference to it can be followed. */
#ifndef RBCC_RELAY_H
#define RBCC_RELAY_H

#include "rewriter/elf_table.h"

bool relay_object(struct elf *elf, const elf_tables *tables);

#endif
