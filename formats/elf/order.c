#include "formats/elf/order.h"

#include "formats/elf/reloc.h"
#include "formats/elf/write.h"

enum { SHT_LLVM_ADDRSIG = 0x6fff4c03 };

struct listed {
    struct symbol symbol;
    const char *name;
    size_t index;
};

static int rank(const struct listed *listed)
{
    uint64_t type = ELF64_ST_TYPE(listed->symbol.info);
    if (type == STT_FILE)
        return 0;
    if (type == STT_SECTION)
        return 1;
    return 2;
}

static int by_name(const void *a, const void *b)
{
    const struct listed *first = a, *second = b;
    int order;
    if (rank(first) != rank(second))
        order = ORDER(rank(first), rank(second));
    else
        order = strcmp(first->name, second->name);
    if (!order)
        order = ORDER(first->symbol.section, second->symbol.section);
    if (order)
        return order;
    return ORDER(first->index, second->index);
}

static int by_section_name(const void *a, const void *b)
{
    const struct section *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    if (order)
        return order;
    return ORDER(first->offset, second->offset);
}

static int by_number(const void *a, const void *b)
{
    return ORDER(*(const size_t *)a, *(const size_t *)b);
}

/* Returns each section's new number. */
static size_t *order_sections(struct elf *elf)
{
    size_t *numbers = pool_alloc(elf->sections.count, sizeof *numbers);
    VEC(struct section) moving = {0};
    VEC(size_t) slots = {0};
    vec_each(section, &elf->sections) {
        size_t index = numbers[elf_index(elf, section)] = elf_index(elf, section);
        if (!text_after(section->name, ".rodata.str") || section->flags & SHF_GROUP || !section->edited)
            continue;
        vec_push(&moving, *section);
        vec_push(&slots, index);
        moving.at[moving.count - 1].name_offset = index;
    }
    vec_sort(&moving, by_section_name);
    vec_each(section, &moving) {
        size_t slot = numbers[section->name_offset] = slots.at[section - moving.at];
        /* The writer finds a section's old extent here. */
        section->offset = elf->sections.at[slot].offset;
        section->size = elf->sections.at[slot].size;
        elf->sections.at[slot] = *section;
    }
    return numbers;
}

/* clang lists the symbols whose address matters. */
static void renumber_significant(const struct elf *elf, struct section *section, const size_t *numbers,
                                 size_t count)
{
    VEC(size_t) symbols = {0};
    struct buffer out = {0};
    for (struct cursor cursor = elf_cursor(elf, section); cursor_more(&cursor);) {
        uint64_t old = cursor_leb(&cursor);
        vec_push(&symbols, old < count ? numbers[old] : 0);
    }
    vec_sort(&symbols, by_number);
    vec_each(symbol, &symbols)
        leb_append(&out, *symbol);
    section->data = buffer_span(&out);
    section->edited = section->loaded = true;
}

static void renumber_users(struct elf *elf, const size_t *numbers, size_t count)
{
    vec_each(section, &elf->sections) {
        if (section->type == SHT_GROUP && section->info < count)
            section->info = numbers[section->info];
        if (section->type == SHT_LLVM_ADDRSIG && section->link)
            renumber_significant(elf, section, numbers, count);
        for (size_t i = 0; reloc_is_table(section) && i < reloc_count(elf, section); i++) {
            struct relocation relocation = reloc_get(elf, section, i);
            if (relocation.symbol < count)
                relocation.symbol = numbers[relocation.symbol];
            reloc_put_whole(elf, section, i, relocation);
        }
    }
}

void elf_order_object(struct elf *elf)
{
    struct section *symbols = elf_find_type(elf, SHT_SYMTAB);
    size_t count = elf_symbol_count(elf, symbols), files = 0;
    if (!count || !symbols->info || symbols->info > count || !elf_section(elf, symbols->link))
        return;
    vec_each(section, &elf->sections)
        if (section->link == elf_index(elf, symbols) && !reloc_is_table(section) &&
            section->type != SHT_GROUP && section->type != SHT_LLVM_ADDRSIG)
            return;
    size_t *sections = order_sections(elf), *numbers = pool_alloc(count, sizeof *numbers),
           locals = (size_t)symbols->info;
    struct listed *list = pool_alloc(count, sizeof *list);
    for (size_t i = 0; i < count; i++) {
        struct symbol symbol = elf_symbol(elf, symbols, i);
        if (symbol.section < elf->sections.count)
            symbol.section = sections[symbol.section];
        list[i] = (struct listed){symbol, elf_string(elf_section(elf, symbols->link), symbol.name), i};
        files += ELF64_ST_TYPE(symbol.info) == STT_FILE;
    }
    /* After ld -r, a local symbol belongs to the file that is listed before it. */
    if (files < 2)
        qsort(list + 1, locals - 1, sizeof *list, by_name);
    qsort(list + locals, count - locals, sizeof *list, by_name);
    for (size_t i = 0; i < count; i++) {
        numbers[list[i].index] = i;
        elf_put_symbol(elf, symbols, i, list[i].symbol);
    }
    renumber_users(elf, numbers, count);
    elf_rename_symbols(elf, symbols, pool_alloc(count, sizeof(char *)));
    elf_rename_sections(elf);
}
