/* A table in an ELF file: its layout, its keys and the order of its rows. */
#ifndef RBCC_SORT_ELF_TABLE_H
#define RBCC_SORT_ELF_TABLE_H

#include "formats/dwarf/query/query.h"
#include "formats/elf/pointers.h"
#include "rewriter/sort/order.h"

struct elf_table {
    const char *name;
    const struct order *order;
    uint64_t address, size;
    size_t row_size;
    dwarf_members keys;
    size_t movable_rows, *places;
    unsigned binding; /* The binding of the table's symbol. */
    bool moves;
    dwarf_arrays definitions; /* What DWARF says of the variables of this name. Empty if it misses one. */
};

typedef VEC(struct elf_table) elf_tables;

/* The variables that the rules name, in order of address. */
elf_tables elf_tables_find(const struct elf *elf, const orders *rules);
bool elf_row_is_blank(const struct memory *memory, uint64_t row, size_t size);
/* Fills in the rest of the table, once its layout is known. */
bool elf_table_order(const struct memory *memory, struct elf_table *table);
/* The table that holds an address, or NULL. */
struct elf_table *elf_tables_at(const elf_tables *tables, uint64_t address);

#endif
