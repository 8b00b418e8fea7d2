/* Writes an edited ELF file. The layout depends on the sections' contents and order, not on their old sizes.
 */
#ifndef RBCC_ELF_WRITE_H
#define RBCC_ELF_WRITE_H

#include "formats/elf/elf.h"

/* Gives a symbol table's names, and section names that share their table, a new table in order of use.
 * `names` has an entry for each symbol, which is NULL to keep the old name. */
void elf_rename_symbols(struct elf *elf, struct section *symbols, const char *const *names);
/* Rebuilds the table of the sections' names. */
void elf_rename_sections(struct elf *elf);
/* What is loaded stays where it is. The pieces point into the file and its sections, so later edits there
 * show. */
/* With `keeps_length`, what follows the ELF file keeps its offset. */
bool elf_write(struct elf *elf, bool keeps_length, pieces *out);

#endif
