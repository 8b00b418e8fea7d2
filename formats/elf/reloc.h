/* Relocation entries, and the few types that debug data uses for offsets. */
#ifndef RBCC_ELF_RELOC_H
#define RBCC_ELF_RELOC_H

#include "formats/elf/elf.h"

struct relocation {
    uint64_t offset, symbol, type;
    uint64_t addend; /* 0 in a REL table, where the addend is in the relocated bytes. */
};

enum reloc_action { RELOC_UNKNOWN, RELOC_SET, RELOC_ADD, RELOC_SUBTRACT };

struct reloc_kind {
    enum reloc_action action;
    size_t size;
};

static inline bool reloc_is_table(const struct section *section)
{
    return section->type == SHT_REL || section->type == SHT_RELA;
}

size_t reloc_entry_size(const struct elf *elf, const struct section *table);
size_t reloc_count(const struct elf *elf, const struct section *table);
struct relocation reloc_get(const struct elf *elf, const struct section *table, size_t index);
/* Stores the offset and the addend. */
void reloc_put(const struct elf *elf, const struct section *table, size_t index,
               struct relocation relocation);
/* Stores the symbol and the type too. */
void reloc_put_whole(const struct elf *elf, const struct section *table, size_t index,
                     struct relocation relocation);
/* Stably, by offset. */
void reloc_sort(const struct elf *elf, const struct section *table);
struct reloc_kind reloc_kind(const struct elf *elf, uint64_t type);

#endif
