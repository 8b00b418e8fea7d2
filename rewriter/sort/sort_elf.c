#include "rewriter/sort/sort_elf.h"

#include "common/base/error.h"
#include "formats/elf/references.h"
#include "rewriter/sort/isolation.h"
#include "rewriter/sort/layout.h"
#include "rewriter/sort/rearrange.h"

#include <inttypes.h>

/* Data may point to the start of a table, but must not single out a row. */
static bool check_reference(const struct elf *elf, const elf_tables *tables, uint64_t place, uint64_t target)
{
    const struct elf_table *table = elf_tables_at(tables, target);
    const struct section *from = memory_section(elf, place);
    if (!from || from->flags & SHF_EXECINSTR || !table || !table->moves)
        return true;
    uint64_t offset = target - table->address, row = offset / table->row_size;
    if (row >= table->movable_rows)
        return true;
    if (offset == 0 && elf_tables_at(tables, place) != table)
        return true;
    return fail("%s: %s+0x%" PRIx64 " points into the middle of the table, at row %" PRIu64
                "; sort the source instead",
                table->name, from->name, place - memory_address(elf, from), row + 1);
}

static bool check_symbols(const struct elf *elf, const elf_tables *tables)
{
    const struct section *symbols =
        elf_find_type(elf, elf_find_type(elf, SHT_SYMTAB) ? SHT_SYMTAB : SHT_DYNSYM);
    for (size_t i = 0, count = elf_symbol_count(elf, symbols); i < count; i++) {
        struct symbol symbol = elf_symbol(elf, symbols, i);
        const char *name = elf_string(elf_section(elf, symbols->link), symbol.name);
        uint64_t address = 0;
        if (ELF64_ST_TYPE(symbol.info) != STT_TLS && !strchr("$.", *name))
            address = memory_symbol(elf, symbols, i);
        const struct elf_table *table = elf_tables_at(tables, address);
        /* The linker's own marks, such as that of small data, fall anywhere. */
        if (table && table->moves && symbol.size && address > table->address)
            return fail("%s: the symbol %s is in the middle of the table; sort the source instead",
                        table->name, name);
    }
    return true;
}

/* A guess that falls between fields is a wrong one. */
static bool is_believable(const elf_tables *tables, const struct reference *reference)
{
    const struct elf_table *table = elf_tables_at(tables, reference->target);
    if (!table)
        return false;
    uint64_t offset = reference->target - table->address;
    if (reference->is_doubtful)
        return offset % table->row_size == 0;
    return table->row_size % 4 || offset % 4 == 0;
}

static bool check_references(const struct memory *memory, const elf_tables *tables)
{
    const struct elf *elf = memory->elf;
    references unmarked = references_find(elf);
    if (!isolation_check(elf, tables))
        return false;
    vec_each(pointer, &memory->pointers)
        if (!check_reference(elf, tables, pointer->place, pointer->target))
            return false;
    vec_each(reference, &unmarked)
        if (is_believable(tables, reference) &&
            !check_reference(elf, tables, reference->place, reference->target))
            return false;
    return check_symbols(elf, tables);
}

static bool move_pointers(struct memory *memory, const elf_tables *tables)
{
    size_t **destinations = pool_alloc(tables->count, sizeof *destinations), word = elf_word(memory->elf);
    vec_each(table, tables) {
        size_t *destination = destinations[table - tables->at] =
            pool_alloc(table->movable_rows, sizeof *destination);
        for (size_t i = 0; i < table->movable_rows; i++)
            destination[table->places[i]] = i;
    }
    vec_each(pointer, &memory->pointers) {
        const struct elf_table *table = elf_tables_at(tables, pointer->place);
        size_t offset = 0;
        if (table)
            offset = (size_t)(pointer->place - table->address);
        if (!table || !table->moves || offset / table->row_size >= table->movable_rows)
            continue;
        if (!pointer->is_word || offset % table->row_size + word > table->row_size ||
            (table->row_size % word && pointer->table->type == SHT_RELR))
            return fail("%s: row %zu has a relocation that %s", table->name, offset / table->row_size + 1,
                        pointer->is_word ? "does not fit the layout" : "depends on its place");
        pointer->place = table->address +
                         destinations[table - tables->at][offset / table->row_size] * table->row_size +
                         offset % table->row_size;
        pointer->may_move = true;
    }
    return memory_store(memory);
}

static void move_rows(const struct elf *elf, const struct elf_table *table)
{
    char *rows = (char *)memory_bytes(elf, table->address).data, *old = text_copy(rows, (size_t)table->size);
    for (size_t i = 0; i < table->movable_rows; i++)
        memcpy(rows + i * table->row_size, old + table->places[i] * table->row_size, table->row_size);
    pool_free(old);
}

bool sort_elf(struct image *image, const orders *rules, struct sorting *result)
{
    struct elf *elf = &image->elf;
    struct memory memory;
    elf_tables tables = elf_tables_find(elf, rules);
    bool any_moves = false;
    result->lacks_symbols |= !tables.count && !elf_find_type(elf, SHT_SYMTAB);
    if (tables.count && (!memory_open(&memory, elf) || !layout_tables(&memory, &tables)))
        return false;
    if (!tables.count)
        return true;
    vec_each(table, &tables) {
        if (table > tables.at && table->address < table[-1].address + table[-1].size)
            return fail("%s: it overlaps %s", table->name, table[-1].name);
        if (!elf_table_order(&memory, table))
            return fail_in("%s", table->name);
        any_moves |= table->moves = !order_is_kept(table->places, table->movable_rows);
    }
    if (any_moves && (!check_references(&memory, &tables) || !move_pointers(&memory, &tables)))
        return false;
    vec_each(table, &tables)
        move_rows(elf, table);
    result->tables += tables.count;
    result->disordered |= any_moves;
    /* Even a file that was in order gets our layout and build ID, or it would differ from one that was not.
     */
    image->changed = true;
    if (elf->type != ET_REL)
        return true;
    return rearrange_object(elf, &tables);
}
