/* CREL, LLVM's compact relocations. A table is expanded to REL or RELA in memory, so that no other code need
 * know the form, and the writer packs it again. */
#ifndef RBCC_ELF_CREL_H
#define RBCC_ELF_CREL_H

#include "formats/elf/reloc.h"

/* Expands every table that the loader does not read. The others keep their type. */
bool crel_expand(struct elf *elf);
struct span crel_encode(const struct elf *elf, const struct section *table);

#endif
