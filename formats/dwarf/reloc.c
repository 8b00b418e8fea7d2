/* Moves the relocations and symbols that lie in, or point into, edited debug sections. */
#include "formats/elf/reloc.h"
#include "formats/dwarf/parts.h"

static struct part *moving_part(const struct dwarf *dwarf, const struct section *section)
{
    struct part *part = NULL;
    if (section)
        part = dwarf->by_section[elf_index(dwarf->elf, section)];
    if (part && (part->kind == PART_STR || part->kind == PART_LINE_STR || part->splices.count))
        return part;
    return NULL;
}

static uint64_t new_symbol_value(struct part *home, struct symbol symbol)
{
    if (ELF64_ST_TYPE(symbol.info) == STT_SECTION)
        return symbol.value;
    if (!home->splices.count && symbol.value >= home->section->data.size)
        return symbol.value;
    return part_new_offset(home, symbol.value);
}

static void move_addend(struct dwarf *dwarf, struct section *table, struct relocation *relocation,
                        struct part *target)
{
    const struct elf *elf = dwarf->elf;
    struct section *owner = elf_section(elf, table->info);
    struct reloc_kind kind = reloc_kind(elf, relocation->type);
    struct symbol symbol = elf_symbol(elf, elf_section(elf, table->link), relocation->symbol);
    /* In a linked file, a REL entry's bytes are the result, which is already edited. */
    if (!relocation->type || !owner)
        return;
    if (table->type == SHT_REL && elf->type != ET_REL)
        return;
    struct cursor field = cursor_at(elf_cursor(elf, owner), relocation->offset), reader = field;
    uint64_t in_place = cursor_number(&reader, kind.size);
    if (!kind.size || (elf->type == ET_REL && reader.overrun)) {
        part_fail(&(struct part){.dwarf = dwarf, .section = owner}, (size_t)relocation->offset,
                  kind.size ? "damaged: a relocation of type %" PRIu64 " lies outside it"
                            : "unknown relocation type %" PRIu64,
                  relocation->type);
        return;
    }
    uint64_t old = in_place;
    if (table->type != SHT_REL)
        old = relocation->addend;
    relocation->addend = part_new_offset(target, symbol.value + old) - new_symbol_value(target, symbol);
    /* Some assemblers store a RELA addend in the field as well. */
    if (table->type == SHT_REL || (elf->type == ET_REL && in_place && kind.action == RELOC_SET))
        cursor_put(&field, kind.size, table->type == SHT_REL ? relocation->addend : 0);
}

void dwarf_move_relocations(struct dwarf *dwarf)
{
    const struct elf *elf = dwarf->elf;
    vec_each(table, &elf->sections) {
        if (!reloc_is_table(table) || table->flags & SHF_ALLOC)
            continue;
        const struct section *symbols = elf_section(elf, table->link);
        struct part *owner = moving_part(dwarf, elf_section(elf, table->info));
        for (size_t i = 0; i < reloc_count(elf, table) && !dwarf->failed; i++) {
            struct relocation relocation = reloc_get(elf, table, i);
            struct part *target = moving_part(dwarf, elf_symbol_section(elf, symbols, relocation.symbol));
            if (target)
                move_addend(dwarf, table, &relocation, target);
            if (owner)
                relocation.offset = part_new_offset(owner, relocation.offset);
            if (target || owner)
                reloc_put(elf, table, i, relocation);
        }
    }
    const struct section *symbols = elf_find_type(elf, SHT_SYMTAB);
    for (size_t i = 0; i < elf_symbol_count(elf, symbols); i++) {
        struct part *home = moving_part(dwarf, elf_symbol_section(elf, symbols, i));
        if (!home)
            continue;
        struct symbol symbol = elf_symbol(elf, symbols, i);
        symbol.value = new_symbol_value(home, symbol);
        elf_put_symbol(elf, symbols, i, symbol);
    }
}
