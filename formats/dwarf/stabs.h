/* The stabs debug format. */
#ifndef RBCC_DWARF_STABS_H
#define RBCC_DWARF_STABS_H

#include "formats/dwarf/dwarf.h"

/* Rebuilds .stabstr in order of use, with each string edited. */
bool stabs_edit(struct elf *elf, struct dwarf_editor editor, bool *changed);

#endif
