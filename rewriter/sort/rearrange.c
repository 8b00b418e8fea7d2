#include "rewriter/sort/rearrange.h"

#include "formats/elf/order.h"

enum { LARGEST_ALIGNMENT = 4096, WIDE_CHARACTER = 4, SPARE_ZEROS = 7 };

/* A variable or a string, which moves as a whole. */
struct atom {
    uint64_t offset, size, new_offset;
    const char *text;              /* Only a string has a text. */
    const struct elf_table *table; /* If its rule orders the tables. */
    bool is_used;
};

struct use {
    const struct section *table;
    size_t index;
};

/* What has to do with one section. All sections' are found in one pass, since there may be thousands. */
struct users {
    VEC(size_t) symbols;
    VEC(struct use) incoming;             /* Relocations that point into it. */
    VEC(const struct section *) outgoing; /* Tables of those that lie in it. */
};

struct contents {
    struct elf *elf;
    struct section *section, *symbols;
    const struct users *users;
    VEC(struct atom) atoms;
};

static int by_offset(const void *a, const void *b)
{
    return ORDER(((const struct atom *)a)->offset, ((const struct atom *)b)->offset);
}

/* Variables as they were, then tables by name, then strings by their text. */
static int by_new_place(const void *a, const void *b)
{
    const struct atom *first = a, *second = b;
    int order = ORDER(first->text ? 2 : first->table != NULL, second->text ? 2 : second->table != NULL);
    if (!order && first->text)
        order = strcmp(first->text, second->text);
    else if (!order && first->table)
        order = order_compare_tables(first->table->order, first->table->name, second->table->name);
    if (order)
        return order;
    return by_offset(a, b);
}

static struct atom *atom_at(const struct contents *contents, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = contents->atoms.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (contents->atoms.at[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low && offset - contents->atoms.at[low - 1].offset < contents->atoms.at[low - 1].size)
        return &contents->atoms.at[low - 1];
    return NULL;
}

static bool is_for_strings(const struct section *section)
{
    if ((section->flags & (SHF_MERGE | SHF_STRINGS)) != (SHF_MERGE | SHF_STRINGS))
        return false;
    return section->entry_size == 1;
}

static bool find_variables(struct contents *contents, const elf_tables *tables)
{
    const struct elf *elf = contents->elf;
    if (is_for_strings(contents->section))
        return true;
    vec_each(index, &contents->users->symbols) {
        struct symbol symbol = elf_symbol(elf, contents->symbols, *index);
        if (!symbol.size)
            continue;
        const struct elf_table *table = elf_tables_at(tables, memory_symbol(elf, contents->symbols, *index));
        if (symbol.value > contents->section->data.size)
            return false;
        if (symbol.size > contents->section->data.size - symbol.value)
            return false;
        vec_push(&contents->atoms,
                 (struct atom){symbol.value, symbol.size,
                               .table = table && table->order->rule.orders_tables ? table : NULL,
                               .is_used = true});
    }
    vec_sort(&contents->atoms, by_offset);
    vec_each(atom, &contents->atoms)
        if (atom > contents->atoms.at && atom->offset < atom[-1].offset + atom[-1].size)
            return false;
    return true;
}

/* What lies between the variables must be strings. A NUL alone is a string until it proves to be padding. */
static bool find_strings(struct contents *contents)
{
    struct span bytes = contents->section->data;
    for (size_t i = 0, count = contents->atoms.count, at = 0; i <= count; i++) {
        size_t end = bytes.size;
        if (i < count)
            end = (size_t)contents->atoms.at[i].offset;
        for (size_t length; at < end; at += length + 1) {
            if ((length = strnlen(bytes.data + at, end - at)) == end - at)
                return false;
            vec_push(&contents->atoms, (struct atom){at, length + 1, .text = bytes.data + at});
        }
        if (i < count)
            at = end + (size_t)contents->atoms.at[i].size;
        else
            at = end;
    }
    vec_sort(&contents->atoms, by_offset);
    return true;
}

/* Notes which atom a relocation refers to, or with `store` gives it the new place. */
static bool follow_use(struct contents *contents, struct use use, bool store)
{
    const struct elf *elf = contents->elf;
    struct section *subject = elf_section(elf, use.table->info);
    struct relocation relocation = reloc_get(elf, use.table, use.index);
    struct symbol symbol = elf_symbol(elf, contents->symbols, relocation.symbol);
    bool is_word = memory_is_word_type(elf, relocation.type), in_place = use.table->type == SHT_REL;
    bool by_section = ELF64_ST_TYPE(symbol.info) == STT_SECTION;
    if (!subject || !elf_load(elf, subject))
        return false;
    if (by_section && in_place && !is_word)
        return false;
    /* Code may reach several variables from one address, but the linker too moves merged strings. */
    if (!is_for_strings(contents->section) && !symbol.size && (!is_word || subject->flags & SHF_EXECINSTR))
        return false;
    struct cursor field = cursor_at(elf_cursor(elf, subject), relocation.offset), reader = field;
    uint64_t target = symbol.value;
    if (by_section) {
        if (in_place)
            target = cursor_number(&reader, elf_word(elf));
        else
            target = relocation.addend;
    }
    struct atom *atom = atom_at(contents, target);
    if (!atom)
        return false;
    /* A pointer to the end of one variable looks like a pointer to the next. */
    bool follows_variable = atom > contents->atoms.at && !atom[-1].text && !atom->text;
    if (by_section && follows_variable && target == atom->offset && subject->flags & SHF_ALLOC)
        return false;
    atom->is_used = true;
    if (!store)
        return true;
    subject->edited |= in_place;
    if (!by_section)
        return true;
    relocation.addend = target - atom->offset + atom->new_offset;
    if (in_place)
        cursor_put(&field, elf_word(elf), relocation.addend);
    reloc_put(elf, use.table, use.index, relocation);
    return true;
}

static bool follow_references(struct contents *contents, bool store)
{
    vec_each(use, &contents->users->incoming)
        if (!follow_use(contents, *use, store))
            return false;
    vec_each(table, &contents->users->outgoing)
        for (size_t i = 0; i < reloc_count(contents->elf, *table); i++) {
            struct relocation relocation = reloc_get(contents->elf, *table, i);
            const struct atom *atom = atom_at(contents, relocation.offset);
            if (!atom || atom->text || !memory_is_word_type(contents->elf, relocation.type))
                return false;
        }
    return true;
}

/* Unmerged text that nothing points to is part of something else, such as a wide string. So are more zeros
 * than alignment accounts for. */
static bool is_all_explained(const struct contents *contents)
{
    size_t zeros = 0;
    vec_each(atom, &contents->atoms) {
        bool is_zero = !atom->is_used && atom->size == 1;
        if (!is_zero && (!atom->is_used ||
                         (zeros > SPARE_ZEROS && (atom->text || zeros >= contents->section->alignment))))
            return false;
        if (is_zero)
            zeros = zeros + 1;
        else
            zeros = 0;
    }
    return zeros <= SPARE_ZEROS;
}

static void pad(struct buffer *out, size_t size)
{
    memset(buffer_extend(out, size), 0, size);
}

static void choose_places(struct contents *contents, struct buffer *out)
{
    bool merged = is_for_strings(contents->section);
    uint64_t alignment = 1;
    if (contents->section->alignment)
        alignment = contents->section->alignment;
    vec_sort(&contents->atoms, by_new_place);
    vec_each(atom, &contents->atoms) {
        bool loose = atom->text && !merged;
        if (!atom->is_used && atom->size == 1)
            continue;
        pad(out, -out->size % (size_t)(loose && alignment > WIDE_CHARACTER ? WIDE_CHARACTER : alignment));
        atom->new_offset = out->size;
        buffer_add(out, contents->section->data.data + atom->offset, (size_t)atom->size);
        /* What looked like padding after it may have been its own. */
        pad(out, loose ? SPARE_ZEROS : 0);
    }
    vec_sort(&contents->atoms, by_offset);
}

static uint64_t moved(const struct contents *contents, uint64_t offset)
{
    const struct atom *atom = atom_at(contents, offset);
    if (atom)
        return offset - atom->offset + atom->new_offset;
    return offset;
}

static void move_contents(struct contents *contents, struct buffer *out)
{
    const struct elf *elf = contents->elf;
    vec_each(index, &contents->users->symbols) {
        struct symbol symbol = elf_symbol(elf, contents->symbols, *index);
        if (ELF64_ST_TYPE(symbol.info) == STT_SECTION)
            continue;
        /* Arm marks where data starts. */
        bool is_mark =
            *elf_string(elf_section(elf, contents->symbols->link), symbol.name) == '$' && !symbol.size;
        if (is_mark)
            symbol.value = 0;
        else
            symbol.value = moved(contents, symbol.value);
        elf_put_symbol(elf, contents->symbols, *index, symbol);
    }
    vec_each(table, &contents->users->outgoing)
        for (size_t i = 0; i < reloc_count(elf, *table); i++) {
            struct relocation relocation = reloc_get(elf, *table, i);
            relocation.offset = moved(contents, relocation.offset);
            reloc_put(elf, *table, i, relocation);
        }
    contents->section->data = buffer_span(out);
    contents->section->edited = contents->section->loaded = true;
}

static bool is_plain_data(const struct section *section)
{
    /* In a section of the program's own naming, the linker may join the variables into an array. */
    if (!text_after(section->name, ".rodata") && !text_after(section->name, ".data"))
        return false;
    if (text_after(section->name, ".data..") || section->alignment > LARGEST_ALIGNMENT)
        return false;
    if (section->flags & (SHF_EXECINSTR | SHF_GROUP))
        return false;
    return !(section->flags & SHF_MERGE) || is_for_strings(section);
}

/* False if it is left as it is. */
static bool rearrange_section(struct contents *contents, const elf_tables *tables)
{
    const struct section *section = contents->section;
    struct buffer out = {0};
    if (!section || !is_plain_data(section) || !find_variables(contents, tables) || !find_strings(contents))
        return false;
    if (!follow_references(contents, false))
        return false;
    if (!is_for_strings(section) && !is_all_explained(contents))
        return false;
    choose_places(contents, &out);
    follow_references(contents, true);
    /* That may have changed addends in this very section. */
    vec_each(atom, &contents->atoms)
        if (!atom->text && out.data)
            memcpy(out.data + atom->new_offset, section->data.data + atom->offset, (size_t)atom->size);
    move_contents(contents, &out);
    return true;
}

static struct users *find_users(const struct elf *elf, const struct section *symbols, const bool *involved)
{
    struct users *users = pool_alloc(elf->sections.count, sizeof *users);
    for (size_t i = 0; i < elf_symbol_count(elf, symbols); i++) {
        const struct section *home = elf_symbol_section(elf, symbols, i);
        if (home && involved[elf_index(elf, home)])
            vec_push(&users[elf_index(elf, home)].symbols, i);
    }
    vec_each(table, &elf->sections) {
        if (!reloc_is_table(table))
            continue;
        if (elf_section(elf, table->info) && involved[table->info])
            vec_push(&users[table->info].outgoing, table);
        for (size_t i = 0; i < reloc_count(elf, table); i++) {
            const struct section *home = elf_symbol_section(elf, symbols, reloc_get(elf, table, i).symbol);
            if (home && involved[elf_index(elf, home)])
                vec_push(&users[elf_index(elf, home)].incoming, (struct use){table, i});
        }
    }
    return users;
}

bool rearrange_object(struct elf *elf, const elf_tables *tables)
{
    struct memory memory;
    bool *involved = pool_alloc(elf->sections.count, sizeof *involved);
    if (!memory_open(&memory, elf))
        return false;
    vec_each(table, tables)
        involved[elf_index(elf, memory_section(elf, table->address))] |= table->order->rule.orders_tables;
    vec_each(pointer, &memory.pointers) {
        const struct section *target = memory_section(elf, pointer->target);
        if (!target || target->flags & SHF_WRITE)
            continue;
        if (elf_tables_at(tables, pointer->place))
            involved[elf_index(elf, target)] = true;
    }
    struct section *symbols = elf_find_type(elf, SHT_SYMTAB);
    struct users *users = find_users(elf, symbols, involved);
    for (size_t i = 0; symbols && i < elf->sections.count; i++)
        if (involved[i])
            involved[i] = rearrange_section(
                &(struct contents){elf, &elf->sections.at[i], symbols, &users[i], {0}}, tables);
    /* Last, because the users know relocations by their numbers. */
    for (size_t i = 0; i < elf->sections.count; i++)
        vec_each(table, &users[i].outgoing)
            if (involved[i])
                reloc_sort(elf, *table);
    elf_order_object(elf);
    return true;
}
