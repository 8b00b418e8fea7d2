/* Puts what an assembler lists in order of first use into order of name: an object's symbols, and its
 * sections of merged strings. */
#ifndef RBCC_ELF_ORDER_H
#define RBCC_ELF_ORDER_H

#include "formats/elf/elf.h"

/* Does nothing to an object that refers to symbols in ways that are not known here. */
void elf_order_object(struct elf *elf);

#endif
