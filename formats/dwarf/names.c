/* .debug_names. A name that changes has a new hash, so the table is put in order again. */
#include "formats/dwarf/parts.h"

#include <ctype.h>
#include <dwarf.h>

struct name {
    uint64_t hash, bucket, string, entries, entries_size;
    const char *text;
};

struct index {
    struct part *part;
    struct format format;
    uint64_t unit_count, type_count, bucket_count, name_count;
    struct cursor units, buckets, hashes, strings, entry_offsets, abbreviations, pool;
    struct table by_code; /* Where each abbreviation's attributes start. */
    bool has_parents;
};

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
        for (uint64_t attribute, form;
             attribute = cursor_leb(&table), form = cursor_leb(&table), attribute || form;)
            index->has_parents |= attribute == DW_IDX_parent;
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

/* Moves past one name's entries, and in the pass for offsets moves those that point at debug entries. */
static void walk_entries(struct index *index, struct cursor *cursor)
{
    struct part *part = index->part;
    for (uint64_t code; part_sound(part, cursor, index->format.start) && (code = cursor_leb(cursor));) {
        struct cursor attributes = cursor_at(index->abbreviations, table_get(&index->by_code, code)),
                      entry = {0};
        cursor->overrun |= !attributes.at;
        uint64_t unit = 0;
        int entry_size = -1;
        for (uint64_t attribute, form; !cursor->overrun && (attribute = cursor_leb(&attributes),
                                                           form = cursor_leb(&attributes), attribute);) {
            int size = number_size(index, form);
            if (attribute == DW_IDX_die_offset)
                entry = *cursor, entry_size = size;
            uint64_t value = size < 0 ? 0 : size ? cursor_number(cursor, (size_t)size) : cursor_leb(cursor);
            if (attribute == DW_IDX_type_unit ||
                (attribute == DW_IDX_compile_unit && unit < index->unit_count))
                unit = value + (attribute == DW_IDX_type_unit ? index->unit_count : 0);
        }
        if (part->dwarf->pass != PASS_OFFSETS || entry_size < 0 ||
            unit >= index->unit_count + index->type_count)
            continue;
        struct part *units = part_sibling(part, PART_INFO);
        struct cursor field = cursor_at(index->units, index->units.at + unit * index->format.offset_size);
        uint64_t start = part_read(part, &field, index->format.offset_size, &units);
        part_reference(part, &entry, (size_t)entry_size, units, start);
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
    return first->hash != second->hash ? ORDER(first->hash, second->hash) : strcmp(first->text, second->text);
}

/* In an object a name's string is a relocation, which must follow its name to the new row. */
static void reorder_relocations(const struct index *index, const struct name *names)
{
    const struct part *part = index->part;
    const struct elf *elf = part->dwarf->elf;
    size_t size = elf_word(elf) * (part->relocations->type == SHT_RELA ? 3 : 2), word = elf_word(elf);
    char *table = (char *)part->relocations->data.data, *old = text_copy(table, part->relocations->data.size);
    for (uint64_t i = 0; i < index->name_count; i++) {
        uint64_t from = table_get(&part->relocated, names[i].string);
        uint64_t to = table_get(&part->relocated, index->strings.at + i * index->format.offset_size);
        if (from && to) /* All but the first word, which is the place. */
            memcpy(table + (to - 1) * size + word, old + (from - 1) * size + word, size - word);
    }
    pool_free(old);
}

static void store_in_order(struct index *index, struct name *names)
{
    size_t size = index->format.offset_size, pool = 0;
    qsort(names, (size_t)index->name_count, sizeof *names, by_bucket);
    if (index->part->relocations)
        reorder_relocations(index, names);
    size_t start = index->strings.at;
    const char *old = text_copy((const char *)index->pool.data + start, index->pool.end - start);
    struct cursor texts = index->strings;
    memset(index->buckets.data + index->buckets.at, 0, index->buckets.end - index->buckets.at);
    for (uint64_t i = 0; i < index->name_count; i++) {
        const struct name *name = &names[i];
        struct cursor bucket = cursor_at(index->buckets, index->buckets.at + name->bucket * 4);
        if (!i || name->bucket != names[i - 1].bucket)
            cursor_put(&bucket, 4, i + 1);
        cursor_put(&index->hashes, 4, name->hash);
        cursor_put(&texts, size,
                   number_load((const uint8_t *)old + name->string - start, size, texts.big_endian));
        /* Entries that name their parents by offset stay where they are. */
        cursor_put(&index->entry_offsets, size, index->has_parents ? name->entries : pool);
        struct cursor place = entries_at(index, pool);
        if (!index->has_parents && cursor_skip(&place, name->entries_size))
            memcpy(place.data + place.at - name->entries_size, old + index->pool.at - start + name->entries,
                   (size_t)name->entries_size);
        pool += (size_t)name->entries_size;
    }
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
    for (struct name *name = names; changed && name < names + index->name_count; name++) {
        struct cursor entries = entries_at(index, name->entries);
        walk_entries(index, &entries);
        name->entries_size = entries.at - index->pool.at - name->entries;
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
        while (!editing && cursor_more(&index.entry_offsets) && !part->dwarf->failed) {
            struct cursor entries = entries_at(&index, part_read(part, &index.entry_offsets, size, NULL));
            walk_entries(&index, &entries);
        }
        while (!editing && cursor_more(&index.units))
            part_reference(part, &index.units, size, part_sibling(part, PART_INFO), 0);
    }
}
