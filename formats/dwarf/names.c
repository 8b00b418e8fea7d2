/* .debug_names. A name that changes has a new hash, so the table is put in order again. */
#include "formats/dwarf/parts.h"
#include "formats/elf/reloc.h"

#include <ctype.h>
#include <dwarf.h>

struct name {
    uint64_t hash, bucket, string, entries;
    const char *text;
};

struct index {
    struct part *part;
    struct format format;
    uint64_t unit_count, type_count, bucket_count, name_count;
    struct cursor units, buckets, hashes, strings, entry_offsets, abbreviations, pool;
    struct table by_code; /* Where each abbreviation's attributes start. */
    size_t code_count;
};

/* One of a name's entries. A size of -1, or a form of 0, says that it lacks that field. */
struct entry {
    size_t start, end;
    uint64_t code, unit, debug_entry, parent;
    struct cursor debug_entry_field, parent_field;
    int debug_entry_size;
    uint64_t parent_form;
};

typedef VEC(struct entry) entries;

static void skip_attributes(struct cursor *table)
{
    for (uint64_t any = 1; any;) {
        any = cursor_leb(table);
        any |= cursor_leb(table);
    }
}

static bool read_index(struct index *index, struct cursor cursor)
{
    size_t size = index->format.offset_size;
    index->format.version = cursor_number(&cursor, 2);
    cursor_skip(&cursor, 2);
    index->unit_count = cursor_number(&cursor, 4);
    index->type_count = cursor_number(&cursor, 4);
    uint64_t foreign_count = cursor_number(&cursor, 4);
    index->bucket_count = cursor_number(&cursor, 4);
    index->name_count = cursor_number(&cursor, 4);
    uint64_t abbreviations_size = cursor_number(&cursor, 4);
    cursor_skip(&cursor, (cursor_number(&cursor, 4) + 3) / 4 * 4);
    index->units = cursor_take(&cursor, (index->unit_count + index->type_count) * size);
    cursor_skip(&cursor, foreign_count * 8);
    index->buckets = cursor_take(&cursor, index->bucket_count * 4);
    index->hashes = cursor_take(&cursor, index->bucket_count ? index->name_count * 4 : 0);
    index->strings = cursor_take(&cursor, index->name_count * size);
    index->entry_offsets = cursor_take(&cursor, index->name_count * size);
    index->abbreviations = cursor_take(&cursor, abbreviations_size);
    index->pool = cursor;
    if (index->format.version != 5)
        part_fail(index->part, index->format.start, "unknown version %" PRIu64, index->format.version);

    struct cursor table = index->abbreviations;
    for (uint64_t code; cursor_more(&table) && (code = cursor_leb(&table));) {
        cursor_leb(&table);
        table_put(&index->by_code, code, table.at);
        index->code_count++;
        skip_attributes(&table);
    }
    return part_sound(index->part, &cursor, index->format.start);
}

/* The size of a form that holds a number: 0 for LEB128, -1 for no bytes. */
static int number_size(const struct index *index, uint64_t form)
{
    static const struct {
        uint16_t form;
        int8_t size;
    } sizes[] = {{DW_FORM_data1, 1},     {DW_FORM_data2, 2},    {DW_FORM_data4, 4},
                 {DW_FORM_data8, 8},     {DW_FORM_ref1, 1},     {DW_FORM_ref2, 2},
                 {DW_FORM_ref4, 4},      {DW_FORM_ref8, 8},     {DW_FORM_udata, 0},
                 {DW_FORM_ref_udata, 0}, {DW_FORM_ref_sig8, 8}, {DW_FORM_flag_present, -1}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        if (sizes[i].form == form)
            return sizes[i].size;
    part_fail(index->part, index->format.start, "unknown form 0x%" PRIx64, form);
    return -1;
}

/* False at the end of a name's entries. */
static bool read_entry(const struct index *index, struct cursor *cursor, struct entry *entry)
{
    *entry = (struct entry){.start = cursor->at, .debug_entry_size = -1};
    entry->code = cursor_leb(cursor);
    if (!entry->code || !part_sound(index->part, cursor, index->format.start))
        return false;
    struct cursor attributes = cursor_at(index->abbreviations, table_get(&index->by_code, entry->code));
    cursor->overrun |= !attributes.at;
    for (uint64_t attribute; !cursor->overrun && (attribute = cursor_leb(&attributes));) {
        uint64_t form = cursor_leb(&attributes), value = 0;
        int size = number_size(index, form);
        struct cursor field = *cursor;
        if (size >= 0) {
            if (size)
                value = cursor_number(cursor, (size_t)size);
            else
                value = cursor_leb(cursor);
        }
        if (attribute == DW_IDX_die_offset) {
            entry->debug_entry = value;
            entry->debug_entry_field = field;
            entry->debug_entry_size = size;
        } else if (attribute == DW_IDX_parent && size >= 0) {
            entry->parent = value;
            entry->parent_field = field;
            entry->parent_form = form;
        } else if (attribute == DW_IDX_type_unit) {
            entry->unit = index->unit_count + value;
        } else if (attribute == DW_IDX_compile_unit && entry->unit < index->unit_count) {
            entry->unit = value;
        }
    }
    entry->end = cursor->at;
    return part_sound(index->part, cursor, index->format.start);
}

/* Moves the offsets of debug entries in one name's entries. */
static void move_entries(struct index *index, struct cursor cursor)
{
    struct part *part = index->part;
    for (struct entry entry; read_entry(index, &cursor, &entry);) {
        if (entry.debug_entry_size < 0 || entry.unit >= index->unit_count + index->type_count)
            continue;
        struct part *units = part_sibling(part, PART_INFO);
        struct cursor field =
            cursor_at(index->units, index->units.at + entry.unit * index->format.offset_size);
        uint64_t start = part_read(part, &field, index->format.offset_size, &units);
        part_reference(part, &entry.debug_entry_field, (size_t)entry.debug_entry_size, units, start);
    }
}

static struct cursor entries_at(const struct index *index, uint64_t offset)
{
    struct cursor cursor = index->pool;
    cursor_skip(&cursor, offset);
    return cursor;
}

static int by_bucket(const void *a, const void *b)
{
    const struct name *first = a, *second = b;
    if (first->bucket != second->bucket)
        return ORDER(first->bucket, second->bucket);
    if (first->hash != second->hash)
        return ORDER(first->hash, second->hash);
    return strcmp(first->text, second->text);
}

/* In an object a name's string is a relocation, which must follow its name to the new row. */
static void reorder_relocations(const struct index *index, const struct name *names)
{
    const struct part *part = index->part;
    const struct elf *elf = part->dwarf->elf;
    size_t size = reloc_entry_size(elf, part->relocations), word = elf_word(elf);
    char *table = (char *)part->relocations->data.data, *old = text_copy(table, part->relocations->data.size);
    for (uint64_t i = 0; i < index->name_count; i++) {
        uint64_t from = table_get(&part->relocated, names[i].string);
        uint64_t to = table_get(&part->relocated, index->strings.at + i * index->format.offset_size);
        if (from && to) /* All but the first word, which is the place. */
            memcpy(table + (to - 1) * size + word, old + (from - 1) * size + word, size - word);
    }
    pool_free(old);
}

/* LLVM names a parent by the offset of the first entry for that debug entry, under whichever name. */
static void repoint_parents(const struct index *index, const entries *all, const struct table *moved,
                            struct buffer *pool)
{
    struct table first_for = {0}, key_at = {0};
    vec_each(entry, all) {
        uint64_t key = (entry->unit << 40 ^ entry->debug_entry) + 1;
        table_put(&key_at, entry->start - index->pool.at, key);
        if (!table_get(&first_for, key))
            table_put(&first_for, key, table_get(moved, entry->start));
    }
    vec_each(entry, all) {
        if (!entry->parent_form)
            continue;
        uint64_t parent = table_get(&first_for, table_get(&key_at, entry->parent));
        if (entry->parent_form != DW_FORM_ref4 || !parent) {
            part_fail(index->part, entry->start, "a parent is named in a way that cannot follow a new order");
            return;
        }
        size_t place = (size_t)table_get(moved, entry->start) - 1 + entry->parent_field.at - entry->start;
        number_store((uint8_t *)pool->data + place, 4, index->pool.big_endian, parent - 1);
    }
}

/* LLVM numbers abbreviations in order of first use. Other numberings do not depend on the names' order. */
static void renumber_abbreviations(struct index *index, const entries *all, const struct table *moved,
                                   struct buffer *pool)
{
    enum { ONE_BYTE = 0x80 };
    uint8_t numbers[ONE_BYTE] = {0}, count = 0;
    struct buffer table = {0};
    vec_each(entry, all) {
        if (entry->code > index->code_count || entry->code >= ONE_BYTE)
            return;
        if (numbers[entry->code])
            continue;
        numbers[entry->code] = ++count;
        struct cursor definition = index->abbreviations;
        while (cursor_more(&definition) && cursor_leb(&definition) != entry->code) {
            cursor_leb(&definition);
            skip_attributes(&definition);
        }
        size_t start = definition.at;
        cursor_leb(&definition);
        skip_attributes(&definition);
        buffer_byte(&table, count);
        buffer_add(&table, definition.data + start, definition.at - start);
    }
    if (!count || count != index->code_count || table.size > cursor_rest(index->abbreviations).size)
        return;
    memcpy(index->abbreviations.data + index->abbreviations.at, table.data, table.size);
    vec_each(entry, all)
        pool->data[table_get(moved, entry->start) - 1] = (char)numbers[entry->code];
}

/* The entries follow their names' order. */
static void store_entries(struct index *index, const struct name *names)
{
    struct table moved = {0}; /* From an entry's place in the section to its new offset, plus 1. */
    struct buffer pool = {0};
    entries all = {0};
    struct cursor offsets = index->entry_offsets;
    for (uint64_t i = 0; i < index->name_count && !index->part->dwarf->failed; i++) {
        if (table_get(&index->part->relocated, offsets.at))
            part_fail(index->part, offsets.at, "the offset of a name's entries has a relocation");
        cursor_put(&offsets, index->format.offset_size, pool.size);
        struct cursor cursor = entries_at(index, names[i].entries);
        for (struct entry entry; read_entry(index, &cursor, &entry);) {
            table_put(&moved, entry.start, pool.size + 1);
            buffer_add(&pool, cursor.data + entry.start, entry.end - entry.start);
            vec_push(&all, entry);
        }
        buffer_byte(&pool, 0);
        if (pool.size > cursor_rest(index->pool).size)
            part_fail(index->part, index->format.start, "damaged: names share their entries");
    }
    if (index->part->dwarf->failed)
        return;
    repoint_parents(index, &all, &moved, &pool);
    renumber_abbreviations(index, &all, &moved, &pool);
    memcpy(index->pool.data + index->pool.at, buffer_string(&pool), pool.size);
}

static void store_in_order(struct index *index, struct name *names)
{
    size_t size = index->format.offset_size;
    qsort(names, (size_t)index->name_count, sizeof *names, by_bucket);
    if (index->part->relocations)
        reorder_relocations(index, names);
    struct span old = cursor_rest(index->strings);
    old.data = text_copy(old.data, old.size);
    struct cursor texts = index->strings;
    memset(index->buckets.data + index->buckets.at, 0, index->buckets.end - index->buckets.at);
    for (uint64_t i = 0; i < index->name_count; i++) {
        const struct name *name = &names[i];
        struct cursor bucket = cursor_at(index->buckets, index->buckets.at + name->bucket * 4);
        if (!i || name->bucket != names[i - 1].bucket)
            cursor_put(&bucket, 4, i + 1);
        cursor_put(&index->hashes, 4, name->hash);
        const uint8_t *field = (const uint8_t *)old.data + name->string - index->strings.at;
        cursor_put(&texts, size, number_load(field, size, texts.big_endian));
    }
    store_entries(index, names);
}

static void rehash(struct index *index)
{
    struct part *part = index->part;
    struct dwarf_editor editor = part->dwarf->editor;
    struct name *names = pool_alloc((size_t)index->name_count, sizeof *names);
    struct cursor hashes = index->hashes, texts = index->strings, offsets = index->entry_offsets;
    bool changed = false;
    for (struct name *name = names; name < names + index->name_count; name++) {
        struct part *table = part_sibling(part, PART_STR);
        name->string = texts.at;
        uint64_t offset = part_read(part, &texts, index->format.offset_size, &table);
        const char *old = elf_string(table ? table->section : NULL, offset);
        name->text = editor.edit(editor.context, old);
        name->hash = cursor_number(&hashes, 4);
        if (name->text != old) {
            uint32_t hash = 5381;
            for (const char *at = name->text; *at; at++)
                hash = hash * 33 + (uint32_t)tolower((unsigned char)*at);
            name->hash = hash;
            changed = true;
        }
        name->bucket = name->hash % index->bucket_count;
        name->entries = part_read(part, &offsets, index->format.offset_size, NULL);
    }
    if (changed && !part->dwarf->failed)
        store_in_order(index, names);
    pool_free(names);
}

void dwarf_walk_names(struct part *part)
{
    for (struct cursor cursor = part_cursor(part); cursor_more(&cursor) && !part->dwarf->failed;) {
        struct index index = {.part = part};
        struct cursor unit = part_take_unit(part, &cursor, &index.format);
        if (!cursor_more(&unit) || !read_index(&index, unit))
            continue;
        size_t size = index.format.offset_size;
        bool editing = part->dwarf->pass == PASS_STRINGS;
        if (editing && index.bucket_count)
            rehash(&index);
        while (editing && cursor_more(&index.strings))
            part_string_offset(part, &index.strings, size, part_sibling(part, PART_STR));
        while (!editing && cursor_more(&index.entry_offsets) && !part->dwarf->failed)
            move_entries(&index, entries_at(&index, part_read(part, &index.entry_offsets, size, NULL)));
        while (!editing && cursor_more(&index.units))
            part_reference(part, &index.units, size, part_sibling(part, PART_INFO), 0);
    }
}
