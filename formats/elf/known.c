#include "formats/elf/known.h"

#include "common/base/error.h"
#include "formats/elf/reloc.h"

#include <inttypes.h>

enum { ANY_MACHINE = EM_NONE, PROCESSOR_ATTRIBUTES = SHT_LOPROC + 3 };

static const struct {
    unsigned machine, first, last;
} known[] = {
    {ANY_MACHINE, SHT_NULL, SHT_REL},
    {ANY_MACHINE, SHT_DYNSYM, SHT_DYNSYM},
    {ANY_MACHINE, SHT_INIT_ARRAY, SHT_SYMTAB_SHNDX},
    {ANY_MACHINE, 0x6fff4c00, 0x6fff4c0f}, /* LLVM's, from the ODR table to the call graph. */
    {ANY_MACHINE, 0x6ffffff4,
     0x6ffffff8}, /* GNU's: SFrame, attributes, hashes, libraries, a nested object. */
    {ANY_MACHINE, PROCESSOR_ATTRIBUTES, PROCESSOR_ATTRIBUTES},
    {EM_X86_64, SHT_X86_64_UNWIND, SHT_X86_64_UNWIND},
    {EM_ARC_COMPACT, SHT_LOPROC + 1, SHT_LOPROC + 1}, /* Attributes. */
    {EM_ARCV2, SHT_LOPROC + 1, SHT_LOPROC + 1},
    {EM_CSKY, SHT_LOPROC + 1, SHT_LOPROC + 1},
    {EM_AARCH64, SHT_LOPROC + 7, SHT_LOPROC + 7}, /* Globals that have memory tags. */
    {EM_MIPS, SHT_MIPS_REGINFO, SHT_MIPS_REGINFO},
    {EM_MIPS, SHT_MIPS_OPTIONS, SHT_MIPS_OPTIONS},
    {EM_MIPS, SHT_MIPS_DWARF, SHT_MIPS_DWARF},
};

static bool is_known(const struct elf *elf, const struct section *section)
{
    /* What is loaded stays where it is, and cannot point at debug data. */
    if (section->flags & SHF_ALLOC || !section->stored.size)
        return true;
    for (size_t i = 0; i < COUNT(known); i++)
        if ((known[i].machine == ANY_MACHINE || known[i].machine == elf->machine) &&
            section->type >= known[i].first && section->type <= known[i].last)
            return true;
    return false;
}

bool elf_is_understood(const struct elf *elf)
{
    vec_each(section, &elf->sections) {
        if (!is_known(elf, section))
            return fail("%s at offset 0x%" PRIx64 ": unknown section type 0x%" PRIx64
                        ", which may point at what moves",
                        section->name, section->offset, section->type);
        if (section->flags & SHF_COMPRESSED && (reloc_is_table(section) || section->type == SHT_SYMTAB))
            return fail("%s at offset 0x%" PRIx64 ": compressed relocations or symbols cannot be edited",
                        section->name, section->offset);
    }
    return true;
}
