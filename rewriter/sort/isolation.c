#include "rewriter/sort/isolation.h"

#include "common/base/error.h"

/* What the symbols of a linked file say about how it was made. */
struct traces {
    bool has_llvm_lto;
    bool has_perf_source;
};

static struct traces traces_in(const struct elf *elf)
{
    const struct section *symbols = elf_find_type(elf, SHT_SYMTAB);
    struct traces traces = {0};
    for (size_t i = 0, count = elf_symbol_count(elf, symbols); i < count; i++) {
        const char *name = elf_string(elf_section(elf, symbols->link), elf_symbol(elf, symbols, i).name);
        if (text_equal(name, "ld-temp.o") || strstr(name, ".llvm."))
            traces.has_llvm_lto = true;
        if (text_ends(name, "pmu-events.c"))
            traces.has_perf_source = true;
    }
    return traces;
}

static bool is_constant(const struct elf *elf, const struct elf_table *table)
{
    const struct section *section = memory_section(elf, table->address);
    /* A section of the user's own naming is writable as soon as a constant in it needs a relocation. */
    return !text_among(section->name, ".data .sdata .data.rel .data.rel.local");
}

static bool check_object(const struct elf *elf)
{
    vec_each(section, &elf->sections) {
        if (section->flags & SHF_EXECINSTR && section->size)
            return fail("its object holds code, which may have a copy of its rows");
        if (text_after(section->name, ".gnu.lto_") || text_after(section->name, ".llvm.lto"))
            return fail("its object holds LTO bytecode, with a copy of its rows");
    }
    return true;
}

/* clang's ThinLTO copies a constant into the units that name it, and can leave no trace of that. */
static bool check_clang(const struct elf *elf, const struct elf_table *table,
                        const struct dwarf_array *definition, struct traces traces)
{
    if (strstr(definition->producer, " -")) /* It lists the options, and -flto is not among them. */
        return true;
    if (traces.has_llvm_lto)
        return fail("it may have taken part in LTO");
    if (definition->is_external && (table->binding == STB_LOCAL || is_constant(elf, table)))
        return fail("only -grecord-command-line would show that it took no part in clang's LTO");
    return true;
}

static bool check_definition(const struct elf *elf, const struct elf_table *table,
                             const struct dwarf_array *definition, struct traces traces)
{
    if (strstr(definition->producer, " -flto") || strstr(definition->producer, "GIMPLE"))
        return fail("it took part in LTO");
    if (definition->unit_has_code)
        return fail("its unit holds code, which may have a copy of its rows");
    if (text_after(definition->producer, "GNU "))
        return true;
    return check_clang(elf, table, definition, traces);
}

/* gcc's LTO gives a table's place in a unit of its own making, under no name, so it comes here too. */
static bool check_undescribed(const struct elf *elf, const struct elf_table *table, struct traces traces)
{
    if (table->order->rule.row_type && traces.has_perf_source && !traces.has_llvm_lto)
        return true;
    /* Any other unit may write to such a table, so no compiler can count on what it holds. */
    if (table->binding == STB_GLOBAL && !is_constant(elf, table))
        return true;
    return fail("no DWARF shows that its unit holds data alone and took no part in LTO");
}

static bool check_table(const struct elf *elf, const struct elf_table *table, struct traces traces)
{
    if (table->binding != STB_LOCAL && table->binding != STB_GLOBAL)
        return fail("it is weak or inline, so other units may have seen its rows");
    if (elf->type == ET_REL)
        return check_object(elf);
    if (!table->definitions.count)
        return check_undescribed(elf, table, traces);
    vec_each(definition, &table->definitions)
        if (!check_definition(elf, table, definition, traces))
            return false;
    return true;
}

bool isolation_check(const struct elf *elf, const elf_tables *tables)
{
    struct traces traces = traces_in(elf);
    vec_each(table, tables)
        if (table->moves && !check_table(elf, table, traces))
            return fail("%s: %s; sort the source instead", table->name, error_text());
    return true;
}
