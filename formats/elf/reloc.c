#include "formats/elf/reloc.h"

enum { LOONGARCH = 258 }; /* Older headers lack it. */

static const struct {
    unsigned machine, type;
    struct reloc_kind kind;
} kinds[] = {
    {EM_X86_64, R_X86_64_32, {RELOC_SET, 4}},
    {EM_X86_64, R_X86_64_64, {RELOC_SET, 8}},
    {EM_386, R_386_32, {RELOC_SET, 4}},
    {EM_AARCH64, R_AARCH64_ABS32, {RELOC_SET, 4}},
    {EM_AARCH64, R_AARCH64_ABS64, {RELOC_SET, 8}},
    {EM_ARM, R_ARM_ABS32, {RELOC_SET, 4}},
    {EM_PPC, R_PPC_ADDR32, {RELOC_SET, 4}},
    {EM_PPC, R_PPC_UADDR32, {RELOC_SET, 4}},
    {EM_PPC64, R_PPC64_ADDR32, {RELOC_SET, 4}},
    {EM_PPC64, R_PPC64_UADDR32, {RELOC_SET, 4}},
    {EM_PPC64, R_PPC64_ADDR64, {RELOC_SET, 8}},
    {EM_PPC64, R_PPC64_UADDR64, {RELOC_SET, 8}},
    {EM_S390, R_390_32, {RELOC_SET, 4}},
    {EM_S390, R_390_64, {RELOC_SET, 8}},
    {EM_RISCV, R_RISCV_32, {RELOC_SET, 4}},
    {EM_RISCV, R_RISCV_64, {RELOC_SET, 8}},
    {EM_RISCV, R_RISCV_ADD32, {RELOC_ADD, 4}},
    {EM_RISCV, R_RISCV_SUB32, {RELOC_SUBTRACT, 4}},
    {EM_RISCV, R_RISCV_ADD64, {RELOC_ADD, 8}},
    {EM_RISCV, R_RISCV_SUB64, {RELOC_SUBTRACT, 8}},
    {EM_BPF, 2, {RELOC_SET, 8}}, /* R_BPF_64_ABS64 and ABS32, which older headers lack. */
    {EM_BPF, 3, {RELOC_SET, 4}},
    {EM_68K, R_68K_32, {RELOC_SET, 4}},
    {EM_MIPS, R_MIPS_32, {RELOC_SET, 4}},
    {EM_MIPS, R_MIPS_64, {RELOC_SET, 8}},
    {EM_SPARC, R_SPARC_32, {RELOC_SET, 4}},
    {EM_SPARC, R_SPARC_UA32, {RELOC_SET, 4}},
    {EM_SPARC32PLUS, R_SPARC_32, {RELOC_SET, 4}},
    {EM_SPARC32PLUS, R_SPARC_UA32, {RELOC_SET, 4}},
    {EM_SPARCV9, R_SPARC_32, {RELOC_SET, 4}},
    {EM_SPARCV9, R_SPARC_UA32, {RELOC_SET, 4}},
    {EM_SPARCV9, R_SPARC_64, {RELOC_SET, 8}},
    {EM_SPARCV9, R_SPARC_UA64, {RELOC_SET, 8}},
    {LOONGARCH, 1, {RELOC_SET, 4}}, /* R_LARCH_32, 64, ADD32, ADD64, SUB32 and SUB64. */
    {LOONGARCH, 2, {RELOC_SET, 8}},
    {LOONGARCH, 50, {RELOC_ADD, 4}},
    {LOONGARCH, 51, {RELOC_ADD, 8}},
    {LOONGARCH, 55, {RELOC_SUBTRACT, 4}},
    {LOONGARCH, 56, {RELOC_SUBTRACT, 8}},
};

size_t reloc_entry_size(const struct elf *elf, const struct section *table)
{
    return elf_word(elf) * (table->type == SHT_RELA ? 3 : 2);
}

size_t reloc_count(const struct elf *elf, const struct section *table)
{
    return table->data.size / reloc_entry_size(elf, table);
}

/* 64-bit MIPS keeps the symbol first and three types after it, in either byte order. */
static bool has_swapped_types(const struct elf *elf)
{
    if (!elf->wide || elf->machine != EM_MIPS)
        return false;
    return !elf->big_endian;
}

struct relocation reloc_get(const struct elf *elf, const struct section *table, size_t index)
{
    struct cursor cursor = cursor_at(elf_cursor(elf, table), index * reloc_entry_size(elf, table));
    uint64_t offset = cursor_number(&cursor, elf_word(elf)), info = cursor_number(&cursor, elf_word(elf));
    uint64_t addend = 0;
    if (table->type == SHT_RELA)
        addend = cursor_number(&cursor, elf_word(elf));
    if (has_swapped_types(elf))
        info = info << 32 | __builtin_bswap32((uint32_t)(info >> 32));
    if (elf->wide)
        return (struct relocation){offset, ELF64_R_SYM(info), ELF64_R_TYPE(info), addend};
    return (struct relocation){offset, ELF32_R_SYM(info), ELF32_R_TYPE(info), (uint64_t)(int32_t)addend};
}

void reloc_put(const struct elf *elf, const struct section *table, size_t index, struct relocation relocation)
{
    struct cursor cursor = cursor_at(elf_cursor(elf, table), index * reloc_entry_size(elf, table));
    cursor_put(&cursor, elf_word(elf), relocation.offset);
    cursor_skip(&cursor, elf_word(elf));
    if (table->type == SHT_RELA)
        cursor_put(&cursor, elf_word(elf), relocation.addend);
}

void reloc_put_whole(const struct elf *elf, const struct section *table, size_t index,
                     struct relocation relocation)
{
    struct cursor cursor =
        cursor_at(elf_cursor(elf, table), index * reloc_entry_size(elf, table) + elf_word(elf));
    uint64_t info = relocation.symbol << (elf->wide ? 32 : 8) | relocation.type;
    if (has_swapped_types(elf))
        info = (uint64_t)__builtin_bswap32((uint32_t)relocation.type) << 32 | relocation.symbol;
    cursor_put(&cursor, elf_word(elf), info);
    reloc_put(elf, table, index, relocation);
}

struct numbered {
    struct relocation relocation;
    size_t number;
};

static int by_offset(const void *a, const void *b)
{
    const struct numbered *first = a, *second = b;
    int order = ORDER(first->relocation.offset, second->relocation.offset);
    if (order)
        return order;
    return ORDER(first->number, second->number);
}

void reloc_sort(const struct elf *elf, const struct section *table)
{
    VEC(struct numbered) entries = {0};
    for (size_t i = 0; i < reloc_count(elf, table); i++)
        vec_push(&entries, (struct numbered){reloc_get(elf, table, i), i});
    vec_sort(&entries, by_offset);
    for (size_t i = 0; i < entries.count; i++)
        reloc_put_whole(elf, table, i, entries.at[i].relocation);
}

struct reloc_kind reloc_kind(const struct elf *elf, uint64_t type)
{
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (kinds[i].machine == elf->machine && kinds[i].type == type)
            return kinds[i].kind;
    return (struct reloc_kind){RELOC_UNKNOWN, 0};
}
