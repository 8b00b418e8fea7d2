#include "formats/elf/references.h"

#include <ctype.h>

struct finder {
    const struct elf *elf;
    uint64_t low, high;
    references found;
    bool among_constants;
};

enum { PAGE = 4096, SMALL_VARIABLE = 256 };

static void note(struct finder *finder, uint64_t place, uint64_t target)
{
    if (target >= finder->low && target <= finder->high)
        vec_push(&finder->found,
                 (struct reference){place, target, finder->among_constants || target % PAGE == 0});
}

/* A short string, or the end of one, can look like an address. */
static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] && !isprint(bytes[i]) && !isspace(bytes[i]))
            return false;
    return true;
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct symbol *)a)->value, ((const struct symbol *)b)->value);
}

static void scan_words(struct finder *finder, const struct section *section)
{
    const struct elf *elf = finder->elf;
    const uint8_t *bytes = (const uint8_t *)section->stored.data;
    const struct section *symbols = elf_find_type(elf, SHT_SYMTAB);
    size_t word = elf_word(elf), next = 0;
    VEC(struct symbol) variables = {0};
    for (size_t i = 0; i < elf_symbol_count(elf, symbols); i++)
        if (elf_symbol_section(elf, symbols, i) == section && elf_symbol(elf, symbols, i).size)
            vec_push(&variables, elf_symbol(elf, symbols, i));
    vec_sort(&variables, by_start);
    for (size_t at = (size_t)(-section->address % word); at + word <= section->stored.size; at += word) {
        uint64_t value = number_load(bytes + at, word, elf->big_endian);
        uint64_t place = section->address + at;
        while (next < variables.count && variables.at[next].value + variables.at[next].size < place + word)
            next++;
        bool is_named = next < variables.count && variables.at[next].value <= place;
        finder->among_constants =
            !(section->flags & SHF_WRITE) && !(is_named && variables.at[next].size <= SMALL_VARIABLE);
        bool may_be_text = (at && isprint(bytes[at - 1])) || !(is_named || section->flags & SHF_WRITE);
        if (!may_be_text || !is_text(bytes + at, word))
            note(finder, place, value);
    }
    finder->among_constants = false;
}

references references_find(const struct elf *elf)
{
    struct finder finder = {.elf = elf, .low = UINT64_MAX};
    vec_each(section, &elf->sections) {
        if (!(section->flags & SHF_ALLOC) || section->flags & SHF_EXECINSTR || section->type != SHT_PROGBITS)
            continue;
        if (text_equal(section->name, ".interp"))
            continue;
        if (section->address < finder.low)
            finder.low = section->address;
        if (section->address + section->size > finder.high)
            finder.high = section->address + section->size;
    }
    vec_each(section, &elf->sections) {
        bool is_data = (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
        if (elf->type != ET_EXEC || !is_data || section->type != SHT_PROGBITS)
            continue;
        if (!text_after(section->name, ".eh_frame"))
            scan_words(&finder, section);
    }
    return finder.found;
}
