#include "rewriter/symbols.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/path.h"
#include "formats/elf/reloc.h"
#include "formats/elf/write.h"

static bool has_hash_suffix(const char *name, size_t digits)
{
    const char *suffix = path_extension(name);
    if (strlen(suffix) != digits + 1)
        return false;
    return strspn(suffix + 1, "0123456789abcdef") == digits;
}

/* gcc marks each unit's early LTO debug data with a symbol such as k.c.d958c125. After the link nothing uses
 * it. */
static bool is_lto_mark(const struct elf *elf, const struct section *table, struct symbol symbol)
{
    const struct section *home = elf_section(elf, symbol.section);
    if (elf->type == ET_REL || !home || !text_ends(home->name, "debug_info"))
        return false;
    return has_hash_suffix(elf_string(elf_section(elf, table->link), symbol.name), 8);
}

struct named_symbol {
    struct symbol symbol;
    const char *name; /* Empty for a mark of LTO, whose name holds a hash. */
};

static int by_value(const void *a, const void *b)
{
    const struct named_symbol *first = a, *second = b;
    int order = ORDER(first->symbol.value, second->symbol.value);
    if (order)
        return order;
    return strcmp(first->name, second->name);
}

/* The linker orders symbols by a hash of their names, so those whose names change go to the end of their
 * range. */
static void move_hashed_symbols(const struct elf *elf, const struct section *table, const map *embedded,
                                size_t start, size_t end)
{
    VEC(struct named_symbol) moved = {0};
    for (size_t i = start; i < end; i++) {
        struct symbol symbol = elf_symbol(elf, table, i);
        const char *name = elf_string(elf_section(elf, table->link), symbol.name);
        if (is_lto_mark(elf, table, symbol))
            vec_push(&moved, (struct named_symbol){symbol, ""});
        else if (map_find(embedded, span_of(name)))
            vec_push(&moved, (struct named_symbol){symbol, map_path(embedded, name)});
        else if (moved.count)
            elf_put_symbol(elf, table, i - moved.count, symbol);
    }
    vec_sort(&moved, by_value);
    for (size_t i = 0; i < moved.count; i++)
        elf_put_symbol(elf, table, end - moved.count + i, moved.at[i].symbol);
}

static bool symbols_may_move(const struct elf *elf, const struct section *table)
{
    vec_each(section, &elf->sections)
        if (section->link == elf_index(elf, table) && section->type != SHT_NOBITS &&
            !(section->flags & SHF_ALLOC))
            return false;
    return table->info <= elf_symbol_count(elf, table);
}

/* The macros in a COMDAT group: its own bytes, and the strings that its relocations name. */
static struct digest hash_macro_group(const struct elf *elf, const struct section *table,
                                      const struct section *group)
{
    pieces parts = {0};
    for (struct cursor members = cursor_at(elf_cursor(elf, group), 4); cursor_more(&members);) {
        const struct section *member = elf_section(elf, cursor_number(&members, 4));
        if (member && !reloc_is_table(member))
            vec_push(&parts, member->data);
        for (size_t i = 0; member && reloc_is_table(member) && i < reloc_count(elf, member); i++) {
            struct relocation relocation = reloc_get(elf, member, i);
            const struct section *owner = elf_section(elf, member->info);
            uint64_t offset = elf_symbol(elf, table, relocation.symbol).value + relocation.addend;
            if (member->type == SHT_REL && owner) {
                struct cursor field = cursor_at(elf_cursor(elf, owner), relocation.offset);
                offset += cursor_number(&field, 4);
            }
            const char *text = elf_string(elf_symbol_section(elf, table, relocation.symbol), offset);
            vec_push(&parts, (struct span){text, strlen(text) + 1});
        }
    }
    return hash_parts(parts.at, parts.count);
}

/* gcc names each group of macros, such as wm4.0.<MD5>, after their text. In an object the name must stay
 * unique to it. */
static const char *steady_name(const struct elf *elf, const struct section *table, size_t index,
                               const char *name)
{
    if (is_lto_mark(elf, table, elf_symbol(elf, table, index)))
        return path_with_extension(name, text_format(".%08zx", index));
    if (!text_after(name, "wm4.") && !text_after(name, "wm8."))
        return name;
    if (!has_hash_suffix(name, 32))
        return name;
    if (elf->type != ET_REL)
        return path_with_extension(name, text_format(".%032zx", index));
    const struct section *group = elf_symbol_section(elf, table, index);
    if (!group || group->type != SHT_GROUP)
        return name;
    struct digest digest = hash_macro_group(elf, table, group);
    return path_with_extension(name,
                               text_format(".%016jx%016jx", (uintmax_t)number_load(digest.bytes, 8, true),
                                           (uintmax_t)number_load(digest.bytes + 8, 8, true)));
}

static bool may_have_hashed_names(const struct elf *elf, const struct section *table,
                                  const struct section *text)
{
    for (size_t i = 0; i < elf_symbol_count(elf, table); i++) {
        const struct section *home = elf_symbol_section(elf, table, i);
        if (home && !(home->flags & SHF_ALLOC) && is_lto_mark(elf, table, elf_symbol(elf, table, i)))
            return true;
    }
    return span_find(text->data, "wm4.") || span_find(text->data, "wm8.");
}

bool symbols_rewrite(struct image *image, const map *rules, const map *embedded, struct dwarf_editor editor)
{
    struct elf *elf = &image->elf;
    struct section *table = elf_find_type(elf, SHT_SYMTAB),
                   *text = table ? elf_section(elf, table->link) : NULL;
    if (!text || text->type != SHT_STRTAB || (text->flags | table->flags) & (SHF_ALLOC | SHF_COMPRESSED))
        return true;
    if (!(map_may_occur(rules, text->data) || map_may_occur(embedded, text->data) ||
          (image->changed && may_have_hashed_names(elf, table, text))))
        return true;
    size_t count = elf_symbol_count(elf, table);
    image->changed |= map_may_occur(embedded, text->data);
    if (image->changed && elf->type != ET_REL && symbols_may_move(elf, table)) {
        move_hashed_symbols(elf, table, embedded, 0, (size_t)table->info);
        move_hashed_symbols(elf, table, embedded, (size_t)table->info, count);
    }
    const char **names = pool_alloc(count, sizeof *names);
    bool renamed = false;
    for (size_t i = 0; i < count; i++) {
        struct symbol symbol = elf_symbol(elf, table, i);
        const char *old = elf_string(text, symbol.name);
        if (symbol.name >= text->data.size || text->data.data[text->data.size - 1])
            return fail("%s at offset 0x%zx: damaged: a symbol has no name", table->name,
                        i * (size_t)table->entry_size);
        if (ELF64_ST_TYPE(symbol.info) == STT_FILE || map_find(embedded, span_of(old)))
            names[i] = editor.edit(editor.context, old);
        else {
            if (image->changed)
                names[i] = steady_name(elf, table, i, old);
            else
                names[i] = old;
        }
        renamed |= names[i] != old;
    }
    if (renamed)
        elf_rename_symbols(elf, table, names);
    image->changed |= renamed;
    pool_free(names);
    return true;
}
