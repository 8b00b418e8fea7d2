#include "formats/elf/pointers.h"

#include "common/base/error.h"

#include <inttypes.h>

enum { SECTION_SHIFT = 40, SHT_ANDROID_REL = 0x60000001, SHT_ANDROID_RELA, SHT_ANDROID_RELR = 0x6fffff00 };

static const struct machine {
    unsigned number, relative, indirect;
} machines[] = {
    {EM_X86_64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE},
    {EM_386, R_386_RELATIVE, R_386_IRELATIVE},
    {EM_AARCH64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE},
    {EM_ARM, R_ARM_RELATIVE, R_ARM_IRELATIVE},
    {EM_PPC, R_PPC_RELATIVE, R_PPC_IRELATIVE},
    {EM_PPC64, R_PPC64_RELATIVE, R_PPC64_IRELATIVE},
    {EM_S390, R_390_RELATIVE, R_390_IRELATIVE},
    {EM_RISCV, R_RISCV_RELATIVE, R_RISCV_IRELATIVE},
    {EM_SPARCV9, R_SPARC_RELATIVE, R_SPARC_IRELATIVE},
    {EM_68K, R_68K_RELATIVE, R_68K_RELATIVE},
    {258, 3, 12}, /* LoongArch, which older headers lack. */
};

static bool is_relr(const struct section *section)
{
    return section->type == SHT_RELR || section->type == SHT_ANDROID_RELR;
}

bool memory_is_word_type(const struct elf *elf, uint64_t type)
{
    struct reloc_kind kind = reloc_kind(elf, type);
    if (kind.action != RELOC_SET)
        return false;
    return kind.size == elf_word(elf);
}

uint64_t memory_address(const struct elf *elf, const struct section *section)
{
    if (elf->type == ET_REL)
        return (uint64_t)elf_index(elf, section) << SECTION_SHIFT;
    return section->address;
}

uint64_t memory_symbol(const struct elf *elf, const struct section *symbols, uint64_t index)
{
    const struct section *section = elf_symbol_section(elf, symbols, index);
    if (!section)
        return 0;
    return elf_symbol(elf, symbols, index).value + (elf->type == ET_REL ? memory_address(elf, section) : 0);
}

static bool holds(const struct elf *elf, const struct section *section, uint64_t address)
{
    if (!section || !(section->flags & SHF_ALLOC))
        return false;
    return address - memory_address(elf, section) < section->stored.size;
}

struct section *memory_section(const struct elf *elf, uint64_t address)
{
    if (elf->type == ET_REL) {
        if (holds(elf, elf_section(elf, address >> SECTION_SHIFT), address))
            return elf_section(elf, address >> SECTION_SHIFT);
        return NULL;
    }
    vec_each(section, &elf->sections)
        if (holds(elf, section, address))
            return section;
    return NULL;
}

struct span memory_bytes(const struct elf *elf, uint64_t address)
{
    const struct section *section = memory_section(elf, address);
    if (section)
        return span_from(section->stored, (size_t)(address - memory_address(elf, section)));
    return span_of("");
}

static uint64_t word_at(const struct elf *elf, uint64_t place)
{
    struct cursor cursor = cursor_on(memory_bytes(elf, place), elf->big_endian);
    return cursor_number(&cursor, elf_word(elf));
}

static uint64_t target_of(const struct elf *elf, const struct machine *machine, const struct section *table,
                          struct relocation relocation, const struct pointer *pointer)
{
    bool implicit = table->type == SHT_REL, was_applied = elf->type != ET_REL && !(table->flags & SHF_ALLOC);
    /* Elsewhere the addend is spread over an instruction. */
    bool readable = pointer->is_word;
    uint64_t addend = relocation.addend;
    if (implicit && readable)
        addend = word_at(elf, pointer->place);
    if (relocation.type == machine->relative || relocation.type == machine->indirect)
        return addend;
    if (implicit && was_applied && readable)
        return addend;
    uint64_t symbol = memory_symbol(elf, elf_section(elf, table->link), relocation.symbol);
    if (!symbol)
        return 0;
    return symbol + (elf->wide ? addend : (uint64_t)(int32_t)addend);
}

static void read_table(struct memory *memory, const struct machine *machine, struct section *table)
{
    const struct elf *elf = memory->elf;
    const struct section *subject = elf_section(elf, table->info);
    if (!(table->flags & SHF_ALLOC) && (!subject || !(subject->flags & SHF_ALLOC)))
        return;
    uint64_t base = 0;
    if (elf->type == ET_REL && subject)
        base = memory_address(elf, subject);
    for (size_t i = 0, count = reloc_count(elf, table); i < count; i++) {
        struct relocation relocation = reloc_get(elf, table, i);
        struct pointer pointer = {base + relocation.offset,
                                  0,
                                  table,
                                  i,
                                  relocation.type == machine->relative ||
                                      relocation.type == machine->indirect ||
                                      memory_is_word_type(elf, relocation.type),
                                  false};
        if (!relocation.type || !memory_section(elf, pointer.place))
            continue;
        pointer.target = target_of(elf, machine, table, relocation, &pointer);
        vec_push(&memory->pointers, pointer);
    }
}

/* An even word is a place. An odd one has a bit for each of the words that follow. */
static void read_relr(struct memory *memory, struct section *table)
{
    const struct elf *elf = memory->elf;
    size_t word = elf_word(elf);
    uint64_t next = 0;
    for (struct cursor cursor = elf_cursor(elf, table); cursor_more(&cursor);) {
        uint64_t entry = cursor_number(&cursor, word), place = entry & 1 ? next : entry;
        next = place + (entry & 1 ? word * 8 - 1 : 1) * word;
        for (uint64_t bits = entry & 1 ? entry >> 1 : 1; bits; bits >>= 1, place += word)
            if (bits & 1)
                vec_push(&memory->pointers,
                         (struct pointer){place, word_at(elf, place), table, 0, true, false});
    }
}

static int by_place(const void *a, const void *b)
{
    const struct pointer *first = a, *second = b;
    if (first->place != second->place)
        return ORDER(first->place, second->place);
    if (first->table != second->table)
        return ORDER(first->table, second->table);
    return ORDER(first->index, second->index);
}

bool memory_open(struct memory *memory, struct elf *elf)
{
    /* On any other machine, a row that holds a relocation of an unknown kind is refused when it would move.
     */
    static const struct machine other = {0};
    const struct machine *machine = &other;
    *memory = (struct memory){elf, {0}};
    for (size_t i = 0; i < COUNT(machines); i++)
        if (machines[i].number == elf->machine)
            machine = &machines[i];
    vec_each(section, &elf->sections) {
        if (section->type == SHT_CREL || section->type == SHT_ANDROID_REL ||
            section->type == SHT_ANDROID_RELA ||
            (section->flags & SHF_COMPRESSED && (reloc_is_table(section) || section->flags & SHF_ALLOC)))
            return fail("%s at offset 0x%" PRIx64 ": packed in a form that cannot be edited", section->name,
                        section->offset);
        if (reloc_is_table(section))
            read_table(memory, machine, section);
        else if (is_relr(section))
            read_relr(memory, section);
    }
    vec_sort(&memory->pointers, by_place);
    return true;
}

size_t memory_first_pointer(const struct memory *memory, uint64_t place)
{
    size_t low = 0;
    for (size_t high = memory->pointers.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (memory->pointers.at[middle].place < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool memory_follow(const struct memory *memory, uint64_t place, uint64_t *target)
{
    size_t index = memory_first_pointer(memory, place);
    bool relocated = index < memory->pointers.count && memory->pointers.at[index].place == place;
    if (relocated)
        *target = memory->pointers.at[index].target;
    else
        *target = word_at(memory->elf, place);
    if (!*target)
        return !relocated;
    if (!relocated && memory->elf->type != ET_EXEC)
        return false;
    return memory_section(memory->elf, *target);
}

static bool store_relr(const struct memory *memory, const struct section *table)
{
    size_t word = elf_word(memory->elf), reach = (word * 8 - 1) * word;
    struct cursor out = elf_cursor(memory->elf, table);
    VEC(uint64_t) places = {0};
    vec_each(pointer, &memory->pointers)
        if (pointer->table == table)
            vec_push(&places, pointer->place);
    for (size_t i = 0; i < places.count;) {
        cursor_put(&out, word, places.at[i]);
        for (uint64_t next = places.at[i++] + word;; next += reach) {
            uint64_t bits = 0;
            for (; i < places.count && places.at[i] - next < reach && (places.at[i] - next) % word == 0; i++)
                bits |= (uint64_t)1 << (places.at[i] - next) / word;
            if (!bits)
                break;
            cursor_put(&out, word, bits << 1 | 1);
        }
    }
    /* An empty bitmap does nothing. */
    while (cursor_more(&out))
        cursor_put(&out, word, 1);
    if (out.overrun)
        return fail("%s at offset 0x%" PRIx64
                    ": the moved pointers need more room than it has; sort the source instead",
                    table->name, table->offset);
    return true;
}

typedef VEC(const struct pointer *) pointer_list;

struct entry {
    struct relocation relocation;
    uint64_t group;
    size_t index;
};

static int by_group_and_index(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;
    if (first->group != second->group)
        return ORDER(first->group, second->group);
    return ORDER(first->index, second->index);
}

static int by_group_and_offset(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;
    if (first->group == second->group && first->relocation.offset != second->relocation.offset)
        return ORDER(first->relocation.offset, second->relocation.offset);
    return by_group_and_index(a, b);
}

/* The loader counts on its kinds of relocation staying together, so entries trade places only within a kind.
 */
static void store_table(const struct memory *memory, const struct section *table, const pointer_list *moved)
{
    const struct elf *elf = memory->elf;
    VEC(struct entry) entries = {0};
    vec_each(each, moved) {
        const struct pointer *pointer = *each;
        struct entry entry = {reloc_get(elf, table, pointer->index), 0, pointer->index};
        if (elf->type == ET_REL)
            entry.relocation.offset = pointer->place & (((uint64_t)1 << SECTION_SHIFT) - 1);
        else
            entry.relocation.offset = pointer->place;
        if (table->flags & SHF_ALLOC)
            entry.group = entry.relocation.symbol << 16 | entry.relocation.type;
        else
            entry.group = 0;
        vec_push(&entries, entry);
    }
    size_t *slots = pool_alloc(entries.count, sizeof *slots);
    vec_sort(&entries, by_group_and_index);
    for (size_t i = 0; i < entries.count; i++)
        slots[i] = entries.at[i].index;
    vec_sort(&entries, by_group_and_offset);
    for (size_t i = 0; i < entries.count; i++)
        reloc_put_whole(elf, table, slots[i], entries.at[i].relocation);
}

bool memory_store(struct memory *memory)
{
    const struct elf *elf = memory->elf;
    pointer_list *by_table = pool_alloc(elf->sections.count, sizeof *by_table);
    vec_sort(&memory->pointers, by_place);
    vec_each(pointer, &memory->pointers)
        if (pointer->may_move)
            vec_push(&by_table[elf_index(elf, pointer->table)], pointer);
    vec_each(table, &elf->sections) {
        const pointer_list *moved = &by_table[elf_index(elf, table)];
        if (!moved->count)
            continue;
        if (reloc_is_table(table))
            store_table(memory, table, moved);
        else if (!store_relr(memory, table))
            return false;
    }
    return true;
}
