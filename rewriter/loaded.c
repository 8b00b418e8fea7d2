#include "rewriter/loaded.h"

/* A root in memory. Another literal may share its tail, so only the bytes before the first outside pointer
 * are free. */
struct site {
    char *text;
    uint64_t address;
    size_t free_length;
    const char *replacement;
};

typedef VEC(struct site) sites;

static bool holds_literals(const struct section *section)
{
    if (section->type != SHT_PROGBITS || !(section->flags & SHF_ALLOC))
        return false;
    return !text_equal(section->name, ".interp");
}

/* "/src/a two/x" may be another directory, which the program opens. */
static bool continues_name(struct span rest)
{
    size_t length = 1;
    while (length < rest.size && map_is_name_byte(rest.data[length]))
        length++;
    if (length <= 1 || length >= rest.size || rest.data[length] != '/' || !rest.data[0])
        return false;
    if (!strchr(" ,=", rest.data[0]))
        return false;
    return rest.data[1] != '-';
}

static void find_sites(const struct section *section, const map *rules, sites *found)
{
    struct span data = section->data;
    for (const char *at = data.data; (at = memchr(at, '/', data.size - (size_t)(at - data.data))); at++) {
        size_t offset = (size_t)(at - data.data), length;
        /* The bytes before a literal are arbitrary, unless they continue a path. */
        size_t before = 0;
        while (before < offset && before < 64 && map_is_name_byte(at[-1 - (ptrdiff_t)before]))
            before++;
        bool inside = before && (at[-1] == '.' || (before < offset && at[-1 - (ptrdiff_t)before] == '/'));
        const struct rule *rule = NULL;
        if (!inside)
            rule = map_find_in_text(rules, span_from(data, offset), 0);
        if (!rule)
            continue;
        if (before && !strchr(rule->from + 1, '/') && !map_find_in_text(rules, data, offset))
            continue;
        const char *replacement = rule_replacement(rule, span_from(data, offset), &length);
        if (continues_name(span_from(data, offset + length)))
            continue;
        vec_push(found, (struct site){(char *)at, section->address + offset, length,
                                      *replacement || !rule->eats_slash ? replacement : "."});
        at += length - 1;
    }
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct site *)a)->address, ((const struct site *)b)->address);
}

static int by_containing(const void *key, const void *element)
{
    const struct site *site = element;
    uint64_t address = *(const uint64_t *)key;
    if (address <= site->address)
        return -1;
    return address - site->address >= site->free_length;
}

static void note_pointer(sites *found, uint64_t address)
{
    struct site *site = bsearch(&address, found->at, found->count, sizeof *found->at, by_containing);
    if (site)
        site->free_length = (size_t)(address - site->address);
}

/* Sees pointers in data and relocations, and x86's addresses in code. It does not decode other machines'
 * code. */
static void find_pointers(const struct elf *elf, const struct section *section, sites *found)
{
    const uint8_t *data = (const uint8_t *)section->data.data;
    bool x86_code = section->flags & SHF_EXECINSTR && (elf->machine == EM_X86_64 || elf->machine == EM_386);
    size_t size = 4;
    if (!x86_code)
        size = elf_word(elf);
    for (size_t at = 0; at + size <= section->data.size; at += x86_code ? 1 : size) {
        uint64_t value = number_load(data + at, size, elf->big_endian);
        if (!x86_code || elf->type == ET_EXEC)
            note_pointer(found, value);
        if (x86_code && elf->wide && at >= 2 && data[at - 2] == 0x8d &&
            (data[at - 1] & 0xc7) == 5) /* lea x(%rip) */
            note_pointer(found, section->address + at + 4 + (uint64_t)(int32_t)value);
    }
}

void loaded_hide(struct image *image, const map *rules)
{
    const struct elf *elf = &image->elf;
    sites found = {0};
    vec_each(section, &elf->sections)
        if (holds_literals(section) && map_may_occur(rules, section->data))
            find_sites(section, rules, &found);
    vec_sort(&found, by_address);
    /* Only a linker merges the tails of strings. */
    vec_each(section, &elf->sections)
        if (found.count && elf->type != ET_REL && section->flags & SHF_ALLOC && section->type != SHT_DYNSYM)
            find_pointers(elf, section, &found);
    vec_each(site, &found) {
        size_t length = strlen(site->replacement);
        if (length > site->free_length || site->free_length < 2)
            continue;
        char *padded = memset(text_copy(site->text, site->free_length), '/', site->free_length);
        memcpy(padded, site->replacement, length);
        if (memcmp(site->text, padded, site->free_length) == 0)
            continue;
        memcpy(site->text, padded, site->free_length);
        image->hidden_strings++;
        image->changed = true;
    }
}
