/* PE, COFF, Mach-O and WebAssembly files, shown as lists of sections so that what reads ELF can read them. */
#ifndef RBCC_FOREIGN_H
#define RBCC_FOREIGN_H

#include "formats/elf/elf.h"

/* Parts that are no sections in their own formats. */
#define FOREIGN_PDB "debug directory"
#define FOREIGN_COMMANDS "load commands"
#define FOREIGN_NAMES "symbol names"

bool foreign_is(struct span head);
/* Only the sections' names, bytes and SHF_ALLOC and SHF_EXECINSTR are set, for as many as can be read. */
void foreign_open(struct elf *elf, struct span file);
/* The time of linking in a PE or COFF header; 0 if there is none. */
uint64_t foreign_link_time(struct span file);

typedef VEC(struct span) foreign_slices;
/* Appends the files in a universal Mach-O file. False for anything else. */
bool foreign_split(struct span file, foreign_slices *slices);

#endif
