#include "formats/elf/references.h"

#include "formats/elf/x86.h"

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

static void scan_x86(struct finder *finder, const struct section *section)
{
    const struct elf *elf = finder->elf;
    const struct section *got = elf_find(elf, elf_find(elf, ".got.plt") ? ".got.plt" : ".got");
    for (struct cursor code = cursor_on(section->stored, false); cursor_more(&code);) {
        uint64_t place = section->address + code.at;
        struct x86_instruction found = x86_decode(&code, elf->machine == EM_X86_64);
        uint64_t displacement = (uint64_t)found.displacement;
        if (found.base == X86_FROM_NEXT)
            note(finder, place, section->address + code.at + displacement);
        else if (found.base == X86_ABSOLUTE && elf->type == ET_EXEC)
            note(finder, place, (uint32_t)displacement);
        else if (found.base == X86_FROM_REGISTER && elf->machine == EM_386 && elf->type == ET_DYN && got)
            note(finder, place, (uint32_t)(got->address + displacement));
        if (elf->type == ET_EXEC)
            note(finder, place, found.loaded);
    }
}

/* adrp, and then an add or a load with the rest of the address. */
static void scan_aarch64(struct finder *finder, const struct section *section)
{
    enum { REGISTERS = 32, REACH = 64 };
    uint64_t pages[REGISTERS] = {0}, set_at[REGISTERS] = {0};
    for (struct cursor code = cursor_on(section->stored, false); cursor_more(&code);) {
        uint64_t place = section->address + code.at, word = cursor_number(&code, 4), base = word >> 5 & 31;
        bool adds = (word & 0xffc00000) == 0x91000000, loads = (word & 0x3f000000) == 0x39000000;
        if ((adds || loads) && pages[base] && place - set_at[base] < REACH)
            note(finder, place, pages[base] + ((word >> 10 & 0xfff) << (loads ? word >> 30 : 0)));
        if (adds || (loads && word & 0x00c00000))
            pages[word & 31] = 0;
        if ((word & 0x9f000000) == 0x90000000) {
            uint64_t pages_away = ((word >> 3 & 0x1ffffc) | (word >> 29 & 3)) ^ 0x100000;
            pages[word & 31] = (place & ~(uint64_t)0xfff) + ((pages_away - 0x100000) << 12);
            set_at[word & 31] = place;
        }
    }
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
        if (!(section->flags & SHF_ALLOC) || section->flags & SHF_EXECINSTR ||
            section->type != SHT_PROGBITS || text_equal(section->name, ".interp"))
            continue;
        finder.low = section->address < finder.low ? section->address : finder.low;
        finder.high =
            section->address + section->size > finder.high ? section->address + section->size : finder.high;
    }
    vec_each(section, &elf->sections) {
        bool is_code = section->flags & SHF_EXECINSTR;
        if (elf->type == ET_REL || section->type != SHT_PROGBITS || !(section->flags & SHF_ALLOC) ||
            text_after(section->name, ".eh_frame"))
            continue;
        if (is_code && (elf->machine == EM_X86_64 || elf->machine == EM_386))
            scan_x86(&finder, section);
        else if (is_code && elf->machine == EM_AARCH64)
            scan_aarch64(&finder, section);
        else if (elf->type == ET_EXEC && (!is_code || elf->machine == EM_ARM))
            scan_words(&finder, section);
    }
    return finder.found;
}
