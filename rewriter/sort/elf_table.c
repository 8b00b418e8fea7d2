#include "rewriter/sort/elf_table.h"

#include "common/base/error.h"

#include <ctype.h>

/* Without C++'s scopes, and without the function's name or the numbers that compilers add to a local name. */
static const char *source_name(const char *symbol)
{
    const char *name = "";
    for (const char *at = text_after(symbol, "_Z");
         at && *(at += strcspn(at, "123456789._")) && isdigit((unsigned char)*at);) {
        char *start;
        size_t length = strtoul(at, &start, 10);
        name = text_copy(start, strnlen(start, length));
        at = start + strlen(name);
    }
    strings parts = (strings){0};
    if (!*name)
        parts = strings_split(text_copy(symbol, strcspn(symbol, "@")), ".");
    vec_each(part, &parts) {
        if (!isdigit((unsigned char)**part) && !text_among(*part, "lto_priv llvm"))
            name = *part;
    }
    return name;
}

static int by_address(const void *a, const void *b)
{
    const struct elf_table *first = a, *second = b;
    if (first->address != second->address)
        return ORDER(first->address, second->address);
    return strcmp(first->name, second->name);
}

static bool has_symbol(const struct elf *elf, const struct section *symbols, const char *prefix)
{
    for (size_t i = 0, count = elf_symbol_count(elf, symbols); i < count; i++)
        if (text_after(elf_string(elf_section(elf, symbols->link), elf_symbol(elf, symbols, i).name), prefix))
            return true;
    return false;
}

elf_tables elf_tables_find(const struct elf *elf, const orders *rules)
{
    const struct section *symbols =
        elf_find_type(elf, elf_find_type(elf, SHT_SYMTAB) ? SHT_SYMTAB : SHT_DYNSYM);
    elf_tables all = {0}, distinct = {0};
    orders active = {0};
    vec_each(order, rules)
        if (!order->rule.sorted_mark || !has_symbol(elf, symbols, order->rule.sorted_mark))
            vec_push(&active, *order);
    for (size_t i = 0, count = elf_symbol_count(elf, symbols); i < count; i++) {
        struct symbol symbol = elf_symbol(elf, symbols, i);
        if (ELF64_ST_TYPE(symbol.info) != STT_OBJECT || !symbol.size)
            continue;
        struct elf_table table = {source_name(elf_string(elf_section(elf, symbols->link), symbol.name)),
                                  .address = memory_symbol(elf, symbols, i), .size = symbol.size,
                                  .binding = ELF64_ST_BIND(symbol.info)};
        if (!table.address || memory_bytes(elf, table.address).size < table.size)
            continue;
        if ((table.order = orders_find(&active, table.name)))
            vec_push(&all, table);
    }
    vec_sort(&all, by_address);
    vec_each(table, &all)
        if (table == all.at || table->address != table[-1].address || table->size != table[-1].size)
            vec_push(&distinct, *table);
    return distinct;
}

struct elf_table *elf_tables_at(const elf_tables *tables, uint64_t address)
{
    size_t low = 0;
    for (size_t high = tables->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tables->at[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low && address - tables->at[low - 1].address < tables->at[low - 1].size)
        return &tables->at[low - 1];
    return NULL;
}

static bool read_key(const struct memory *memory, uint64_t row, const struct dwarf_member *member,
                     struct key *key)
{
    const struct elf *elf = memory->elf;
    struct cursor field = cursor_on(memory_bytes(elf, row + member->offset), elf->big_endian);
    struct span text = {(const char *)field.data, member->size};
    uint64_t target;
    if (member->kind == MEMBER_SIGNED || member->kind == MEMBER_UNSIGNED) {
        uint64_t number = cursor_number(&field, member->size),
                 sign = (uint64_t)1 << (member->size * 8 - 1) % 64;
        bool negative = member->kind == MEMBER_SIGNED && number & sign;
        *key = (struct key){
            negative ? KEY_NEGATIVE : KEY_NUMBER, negative ? (number ^ sign) - sign : number, {0}};
        size_t next = memory_first_pointer(memory, row + member->offset);
        if (next == memory->pointers.count)
            return true;
        return memory->pointers.at[next].place >= row + member->offset + member->size;
    }
    if (member->kind == MEMBER_STRING) {
        if (!memory_follow(memory, row + member->offset, &target))
            return false;
        if (!target)
            return *key = (struct key){0}, true;
        text = memory_bytes(elf, target);
    }
    *key = (struct key){KEY_TEXT, 0, {text.data, strnlen(text.data, text.size)}};
    return member->kind == MEMBER_CHARACTERS || key->text.size < text.size;
}

/* A pointer to an empty string does not count. */
static bool has_pointer(const struct memory *memory, uint64_t place)
{
    uint64_t target;
    size_t next = memory_first_pointer(memory, place);
    if (!memory_follow(memory, place, &target))
        return next < memory->pointers.count && memory->pointers.at[next].place == place;
    if (!target)
        return false;
    if (*memory_bytes(memory->elf, target).data)
        return true;
    return memory_section(memory->elf, target)->flags & (SHF_WRITE | SHF_EXECINSTR);
}

bool elf_row_is_blank(const struct memory *memory, uint64_t row, size_t size)
{
    const char *bytes = memory_bytes(memory->elf, row).data;
    size_t next = memory_first_pointer(memory, row);
    if (next != memory->pointers.count && memory->pointers.at[next].place < row + size)
        return false;
    if (bytes[0])
        return false;
    return memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void judge_last(const struct memory *memory, const struct elf_table *table, struct table_shape *shape)
{
    size_t word = elf_word(memory->elf), minus_ones = 0, rows = shape->rows;
    while (rows && shape->blank[rows - 1])
        rows--;
    if (rows < 2)
        return;
    uint64_t last = table->address + (rows - 1) * table->row_size, target;
    for (size_t offset = 0; offset + word <= table->row_size; offset += word) {
        bool is_missing =
            memory_follow(memory, last + offset, &target) && !has_pointer(memory, last + offset);
        for (uint64_t row = table->address; is_missing && row < last; row += table->row_size)
            is_missing = has_pointer(memory, row + offset);
        shape->last_is_unusual |= is_missing;
        shape->last_lacks_first |= is_missing && !offset;
    }
    vec_each(key, &table->keys) {
        bool is_missing =
            key->kind == MEMBER_CHARACTERS && !*memory_bytes(memory->elf, last + key->offset).data;
        for (uint64_t row = table->address; is_missing && row < last; row += table->row_size)
            is_missing = *memory_bytes(memory->elf, row + key->offset).data;
        shape->last_lacks_first |= is_missing;
    }
    bool is_minus_one = false;
    for (uint64_t row = table->address; row <= last && table->row_size >= 2; row += table->row_size)
        minus_ones += is_minus_one = span_starts(memory_bytes(memory->elf, row),
                                                 table->row_size < 4 ? "\xff\xff" : "\xff\xff\xff\xff");
    shape->last_is_unusual |= is_minus_one && minus_ones == 1;
}

bool elf_table_order(const struct memory *memory, struct elf_table *table)
{
    size_t rows = (size_t)table->size / table->row_size, width = table->keys.count;
    struct table_shape shape = {.rows = rows, .blank = pool_alloc(rows, sizeof(bool))};
    for (size_t row = 0; row < rows; row++)
        shape.blank[row] = elf_row_is_blank(memory, table->address + row * table->row_size, table->row_size);
    if (table->order->rule.end == END_GUESSED)
        judge_last(memory, table, &shape);
    if (!order_movable_rows(table->order, &shape, &table->movable_rows))
        return false;
    if (table->order->rule.end == END_LAST_ROW && table->movable_rows + 1 < rows &&
        shape.blank[table->movable_rows])
        return fail(
            "it ends in several blank rows, so its last written row is in doubt; sort the source instead");
    struct key *keys = pool_alloc(table->movable_rows * width, sizeof *keys);
    for (size_t i = 0; i < table->movable_rows * width; i++)
        if (!read_key(memory, table->address + i / width * table->row_size, &table->keys.at[i % width],
                      &keys[i]))
            return fail("row %zu: the key at offset %zu is not a %s, so the layout is in doubt",
                        i / width + 1, table->keys.at[i % width].offset,
                        table->keys.at[i % width].kind == MEMBER_STRING ? "pointer to a string in this file"
                                                                        : "number");
    table->places = order_rows(table->order, &shape, keys, table->movable_rows);
    return table->places;
}
