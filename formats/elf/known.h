/* The types of section whose contents are known not to depend on what an edit moves. */
#ifndef RBCC_ELF_KNOWN_H
#define RBCC_ELF_KNOWN_H

#include "formats/elf/elf.h"

/* Fails for a file with any other, since that may hold relocations, or offsets into the file. */
bool elf_is_understood(const struct elf *elf);

#endif
