#include "rewriter/sort/sort_elf.h"

#include "common/base/error.h"
#include "common/base/table.h"
#include "formats/elf/references.h"
#include "rewriter/sort/layout.h"
#include "rewriter/sort/rearrange.h"

#include <inttypes.h>

static bool refuse(const struct elf *elf, const struct elf_table *table, struct reference reference,
                   const char *how)
{
    const struct section *from = memory_section(elf, reference.place);
    return fail("%s: %s+0x%" PRIx64 " %s; sort the source instead", table->name, from->name,
                reference.place - memory_address(elf, from), how);
}

/* Code that walks a table reaches for the first row's fields, but nothing else may single out a row. */
static bool check_reference(const struct elf *elf, const elf_tables *tables, struct reference reference,
                            struct table *from_code)
{
    const struct elf_table *table = elf_tables_at(tables, reference.target);
    const struct section *from = memory_section(elf, reference.place);
    bool is_code = from && from->flags & SHF_EXECINSTR;
    if (is_code)
        table_put(from_code, table ? table->address : reference.target, reference.place);
    if (!from || !table || !table->moves)
        return true;
    uint64_t offset = reference.target - table->address, row = offset / table->row_size;
    if (row >= table->movable_rows ||
        (is_code ? row == 0 : offset == 0 && elf_tables_at(tables, reference.place) != table))
        return true;
    return refuse(elf, table, reference,
                  text_format("points into the middle of the table, at row %" PRIu64, row + 1));
}

/* An optimiser that sees a constant table may build the first row into the loop that walks it. */
static bool check_first_row(const struct memory *memory, const struct elf_table *table,
                            const struct table *from_code)
{
    enum { SAME_FUNCTION = 256 };
    uint64_t walker = table_get(from_code, table->address), target;
    for (size_t offset = 0; walker && table->places[0] && offset < table->row_size;
         offset += elf_word(memory->elf)) {
        uint64_t user = memory_follow(memory, table->address + offset, &target) && target
                            ? table_get(from_code, target)
                            : 0;
        if (user && user - walker + SAME_FUNCTION < 2 * (uint64_t)SAME_FUNCTION)
            return refuse(memory->elf, table, (struct reference){user, target, false},
                          "seems to have a copy of the first row compiled in");
    }
    return true;
}

static bool note_optimiser(void *found, const struct dwarf_string *string)
{
    const char *level = text_equal(string->attribute, "DW_AT_producer") ? strstr(string->text, " -O") : NULL;
    return !(*(bool *)found = level && level[3] != '0');
}

/* Outside x86 the same has to be told from the circumstances: only optimised code beside it uses the table.
 */
static bool check_circumstances(const struct memory *memory, const elf_tables *tables)
{
    const struct elf *elf = memory->elf;
    struct table listed = {0};
    struct elf copy;
    bool optimised = true; /* Unless DWARF says otherwise. */
    vec_each(pointer, &memory->pointers) {
        const struct section *from = memory_section(elf, pointer->place);
        if (from && (text_after(from->name, ".data") || text_after(from->name, ".rodata")))
            table_put(&listed, pointer->target, 1);
    }
    vec_each(table, tables) {
        const struct section *section = memory_section(elf, table->address);
        if (elf->machine == EM_X86_64 || elf->machine == EM_386 || !table->moves || !table->places[0] ||
            !table->is_local || table->order->rule.row_type ||
            (section->flags & SHF_WRITE && !text_after(section->name, ".data.rel.ro")) ||
            table_get(&listed, table->address))
            continue;
        if (elf_open(&copy, (struct span){text_copy(elf->file.data, elf->file.size), elf->file.size}))
            dwarf_query_strings(&copy, false, note_optimiser, &optimised);
        return !optimised || fail("%s: it is static and constant, so the optimiser may have compiled its "
                                  "first row in; sort the source instead",
                                  table->name);
    }
    return true;
}

static bool check_symbols(const struct elf *elf, const elf_tables *tables)
{
    const struct section *symbols =
        elf_find_type(elf, elf_find_type(elf, SHT_SYMTAB) ? SHT_SYMTAB : SHT_DYNSYM);
    for (size_t i = 0, count = elf_symbol_count(elf, symbols); i < count; i++) {
        struct symbol symbol = elf_symbol(elf, symbols, i);
        const char *name = elf_string(elf_section(elf, symbols->link), symbol.name);
        uint64_t address =
            ELF64_ST_TYPE(symbol.info) == STT_TLS || strchr("$.", *name) ? 0 : memory_symbol(elf, symbols, i);
        const struct elf_table *table = elf_tables_at(tables, address);
        /* The linker's own marks, such as that of small data, fall anywhere. */
        if (table && table->moves && symbol.size && address > table->address)
            return fail("%s: the symbol %s is in the middle of the table; sort the source instead",
                        table->name, name);
    }
    return true;
}

static bool check_references(const struct memory *memory, const elf_tables *tables)
{
    const struct elf *elf = memory->elf;
    struct table from_code = {0};
    references unmarked = references_find(elf);
    vec_each(pointer, &memory->pointers)
        if (!check_reference(elf, tables, (struct reference){pointer->place, pointer->target, false},
                             &from_code))
            return false;
    vec_each(reference, &unmarked) {
        const struct elf_table *table = elf_tables_at(tables, reference->target);
        /* A guess that falls between fields is a wrong one. */
        size_t step = !table ? 1 : reference->is_doubtful ? table->row_size : table->row_size % 4 ? 1 : 4;
        if ((!table || (reference->target - table->address) % step == 0) &&
            !check_reference(elf, tables, *reference, &from_code))
            return false;
    }
    vec_each(table, tables)
        if (table->moves && !check_first_row(memory, table, &from_code))
            return false;
    return check_symbols(elf, tables) && check_circumstances(memory, tables);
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
        size_t offset = table ? (size_t)(pointer->place - table->address) : 0;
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
    return elf->type != ET_REL || rearrange_object(elf, &tables);
}
