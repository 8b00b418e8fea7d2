#include "rewriter/sort/layout.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"

enum { MOST_WORDS_IN_ROW = 64 };

bool layout_parse_key(const char *text, size_t row_size, struct dwarf_member *key)
{
    static const struct dwarf_member types[] = {
        {"", 0, 0, MEMBER_STRING},           {":string", 0, 0, MEMBER_STRING},
        {":chars", 0, 0, MEMBER_CHARACTERS}, {":u8", 0, 1, MEMBER_UNSIGNED},
        {":u16", 0, 2, MEMBER_UNSIGNED},     {":u32", 0, 4, MEMBER_UNSIGNED},
        {":u64", 0, 8, MEMBER_UNSIGNED},     {":i8", 0, 1, MEMBER_SIGNED},
        {":i16", 0, 2, MEMBER_SIGNED},       {":i32", 0, 4, MEMBER_SIGNED},
        {":i64", 0, 8, MEMBER_SIGNED}};
    char *type;
    size_t offset = strtoul(text, &type, text_after(text, "0x") ? 16 : 10);
    for (size_t i = 0; type > text && i < COUNT(types); i++) {
        if (strcasecmp(type, types[i].name) != 0)
            continue;
        *key = types[i];
        key->offset = offset;
        if (key->kind == MEMBER_CHARACTERS)
            key->size = row_size - offset;
        if (offset >= row_size || key->size > row_size - offset)
            return fail("the key '%s' does not fit in a row of %zu bytes", text, row_size);
        return true;
    }
    return fail(
        "the key '%s' is not OFFSET or OFFSET:TYPE, where TYPE is string, chars, u8 to u64, or i8 to i64",
        text);
}

static bool take_given(const struct elf *elf, struct elf_table *table, const struct dwarf_array *array)
{
    table->row_size = table->order->row_size;
    if (array && array->row_size != table->row_size)
        return fail("DWARF says that a row has %zu bytes, not %zu", array->row_size, table->row_size);
    vec_each(text, &table->order->rule.keys) {
        struct dwarf_member key;
        if (!layout_parse_key(*text, table->row_size, &key))
            return false;
        if (!key.size)
            key.size = elf_word(elf);
        vec_push(&table->keys, key);
    }
    return true;
}

static bool take_dwarf(struct elf_table *table, const struct dwarf_array *array)
{
    table->row_size = array->row_size;
    vec_each(name, &table->order->rule.keys) {
        const struct dwarf_member *found = NULL;
        strings names = {0};
        vec_each(member, &array->members) {
            vec_push(&names, *member->name ? member->name : text_format("%zu", names.count + 1));
            if (text_equal(member->name, *name) || names.count == sort_rule_key_number(*name))
                found = member;
        }
        if (!found)
            return fail("a row has no field '%s', only %s", *name, strings_join(&names, ", "));
        if (found->kind == MEMBER_OTHER)
            return fail("the field '%s' is not a string or a whole number", *name);
        vec_push(&table->keys, *found);
    }
    return true;
}

/* Every row but the last has a key, and the last is blank. */
static bool fits_rule(const struct memory *memory, const struct elf_table *table, size_t row_size,
                      size_t key_offset)
{
    uint64_t last = table->address + table->size - row_size, target;
    if (table->size % row_size || !elf_row_is_blank(memory, last, row_size))
        return false;
    for (uint64_t row = table->address; row < last; row += row_size)
        if (!memory_follow(memory, row + key_offset, &target) || !target)
            return false;
    return true;
}

/* perf's rows have grown over the years, so the size is the only one that fits all of a rule's tables. */
static size_t guess_row_size(const struct memory *memory, const elf_tables *tables, const struct order *order)
{
    size_t word = elf_word(memory->elf), found = 0;
    for (size_t size = order->rule.key_word * word; size <= MOST_WORDS_IN_ROW * word; size += word) {
        bool fits = true;
        vec_each(table, tables) {
            if (fits)
                fits = table->order != order ||
                       fits_rule(memory, table, size, (order->rule.key_word - 1) * word);
        }
        if (fits && found)
            return 0;
        if (fits)
            found = size;
    }
    return found;
}

static bool take_rule(const struct memory *memory, const elf_tables *tables, struct elf_table *table)
{
    size_t word = elf_word(memory->elf), key_word = table->order->rule.key_word;
    bool as_before = table > tables->at && table[-1].order == table->order && table[-1].row_size;
    if (key_word) {
        if (as_before)
            table->row_size = table[-1].row_size;
        else
            table->row_size = guess_row_size(memory, tables, table->order);
    }
    vec_push(&table->keys, (struct dwarf_member){"", (key_word - 1) * word, word, MEMBER_STRING});
    if (!table->row_size)
        return fail("%s; build with plain -g, or give --row-size and --key-offset",
                    key_word ? "its rows do not look like the rule's, so the layout is in doubt"
                             : "no DWARF in this file gives the layout of its rows");
    return true;
}

static bool same_layout(const struct dwarf_array *a, const struct dwarf_array *b)
{
    bool same = a->row_size == b->row_size && a->members.count == b->members.count;
    for (size_t i = 0; same && i < a->members.count; i++)
        same = a->members.at[i].offset == b->members.at[i].offset &&
               a->members.at[i].kind == b->members.at[i].kind &&
               text_equal(a->members.at[i].name, b->members.at[i].name);
    return same;
}

struct survey {
    struct table by_name;
    struct known {
        struct dwarf_array array;
        bool ambiguous;
        dwarf_arrays definitions;
        size_t symbols;
    } * known;
};

static struct known *known_as(const struct survey *survey, const char *name)
{
    uint64_t number = table_get(&survey->by_name, hash_bytes(span_of(name)));
    if (number)
        return &survey->known[number - 1];
    return NULL;
}

static bool is_wanted(void *context, const char *name)
{
    return known_as(context, name) != NULL;
}

static void note_array(void *context, const struct dwarf_array *array)
{
    struct known *known = known_as(context, array->name);
    if (array->is_defined)
        vec_push(&known->definitions, *array);
    if (!array->row_size && known->array.name)
        return;
    known->ambiguous |= known->array.row_size && !same_layout(&known->array, array);
    known->array = *array;
}

static bool lay_out(const struct memory *memory, const elf_tables *tables, struct elf_table *table,
                    const struct known *known)
{
    const struct dwarf_array *array = NULL;
    if (known->array.name && !known->ambiguous)
        array = &known->array;
    if (known->ambiguous && !table->order->row_size)
        return fail("variables of this name have different types, so the layout is in doubt");
    if (!(table->order->row_size ? take_given(memory->elf, table, array)
          : array                ? take_dwarf(table, array)
                                 : take_rule(memory, tables, table)))
        return false;
    vec_each(key, &table->keys)
        if (key->offset > table->row_size || key->size > table->row_size - key->offset)
            return fail("the key at offset %zu does not fit in a row of %zu bytes", key->offset,
                        table->row_size);
    if (table->size % table->row_size != 0)
        return fail("its %zu bytes are not a whole number of rows of %zu", (size_t)table->size,
                    table->row_size);
    return true;
}

bool layout_tables(const struct memory *memory, elf_tables *tables)
{
    struct survey survey = {.known = pool_alloc(tables->count, sizeof *survey.known)};
    elf_tables kept = {0};
    vec_each(table, tables)
        table_put(&survey.by_name, hash_bytes(span_of(table->name)), (uint64_t)(table - tables->at) + 1);
    vec_each(table, tables)
        known_as(&survey, table->name)->symbols++;
    dwarf_query_arrays(memory->elf, is_wanted, note_array, &survey);
    vec_each(table, tables) {
        const struct known *known = known_as(&survey, table->name);
        const struct dwarf_array *array = &known->array;
        if (known->definitions.count >= known->symbols)
            table->definitions = known->definitions;
        const struct sort_rule *rule = &table->order->rule;
        if (array->name ? array->row_size && (!rule->row_type || text_equal(array->type, rule->row_type))
                        : table->size >= table->order->row_size + rule->key_word * elf_word(memory->elf))
            vec_push(&kept, *table);
    }
    *tables = kept;
    vec_each(table, tables)
        if (!lay_out(memory, tables, table, known_as(&survey, table->name)))
            return fail_in("%s", table->name);
    return true;
}
