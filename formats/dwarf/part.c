/* Edits of single fields. */
#include "common/base/hash.h"
#include "formats/dwarf/parts.h"
#include "formats/elf/reloc.h"

void part_fail(const struct part *part, size_t offset, const char *format, ...)
{
    if (part->dwarf->failed)
        return;
    va_list values;
    va_start(values, format);
    error_set("%s at offset 0x%zx: %s", part->section->name, offset, text_vformat(format, values));
    va_end(values);
    part->dwarf->failed = true;
}

bool part_sound(const struct part *part, const struct cursor *cursor, size_t offset)
{
    if (cursor->overrun)
        part_fail(part, offset, "damaged: the data runs past its end");
    return !part->dwarf->failed;
}

uint64_t part_read(const struct part *part, struct cursor *cursor, size_t size, struct part **target)
{
    const struct elf *elf = part->dwarf->elf;
    size_t offset = cursor->at;
    uint64_t value = cursor_number(cursor, size);
    for (size_t i = (size_t)table_get(&part->relocated, offset);
         i && i <= reloc_count(elf, part->relocations); i++) {
        struct relocation relocation = reloc_get(elf, part->relocations, i - 1);
        if (relocation.offset != offset)
            break;
        const struct section *symbols = elf_section(elf, part->relocations->link);
        const struct section *home = elf_symbol_section(elf, symbols, relocation.symbol);
        uint64_t amount = elf_symbol(elf, symbols, relocation.symbol).value + relocation.addend;
        enum reloc_action action = reloc_kind(elf, relocation.type).action;
        if (action == RELOC_UNKNOWN)
            part_fail(part, offset, "unknown relocation type %" PRIu64, relocation.type);
        if (action == RELOC_SET && part->relocations->type == SHT_RELA)
            value = 0;
        value += action == RELOC_SUBTRACT ? -amount : amount;
        if (target && home)
            *target = part->dwarf->by_section[elf_index(elf, home)];
    }
    if (size < 8)
        return value & ((UINT64_C(1) << 8 * size) - 1);
    return value;
}

struct cursor part_take_unit(struct part *part, struct cursor *cursor, struct format *format)
{
    struct cursor field = *cursor;
    *format = (struct format){.offset_size = 4, .start = cursor->at};
    if (cursor_number(&field, 4) == UINT32_MAX) {
        format->offset_size = 8;
        *cursor = field;
    }
    field = *cursor;
    uint64_t length = part_read(part, cursor, format->offset_size, NULL);
    if (part->dwarf->pass == PASS_STRINGS)
        part_reference(part, &field, format->offset_size, part, cursor->at);
    struct cursor unit = cursor_take(cursor, length);
    part_sound(part, &unit, format->start);
    return unit;
}

void part_inline_string(struct part *part, struct cursor *cursor)
{
    struct dwarf *dwarf = part->dwarf;
    size_t offset = cursor->at;
    const char *old = cursor_string(cursor);
    const char *new = old;
    if (dwarf->pass == PASS_STRINGS)
        new = dwarf->editor.edit(dwarf->editor.context, old);
    if (new == old)
        return;
    if (!*new)
        new = "."; /* An empty string would end a list of them. */
    uint64_t shift = 0;
    if (part->splices.count)
        shift = part->splices.at[part->splices.count - 1].shift;
    vec_push(&part->splices, (struct splice){offset, strlen(old), new, shift + strlen(new) - strlen(old)});
    dwarf->changed = true;
}

static uint64_t add_string(struct part *table, uint64_t offset)
{
    struct dwarf *dwarf = table->dwarf;
    struct cursor cursor = cursor_at(part_cursor(table), offset);
    const char *old = cursor_string(&cursor), *text = dwarf->editor.edit(dwarf->editor.context, old);
    /* Strings may share tails, but only a damaged file has them expand without end. */
    if (cursor.overrun || table->rebuilt.size / 64 > table->section->data.size + (1 << 16)) {
        part_fail(table, (size_t)offset, "damaged: something points at no string here");
        return 1;
    }
    dwarf->changed |= text != old;
    size_t size = strlen(text) + 1;
    uint64_t hash = hash_bytes((struct span){text, size}), place = table_get(&table->by_hash, hash);
    if (!place || !text_equal(table->rebuilt.data + place - 1, text)) {
        place = table->rebuilt.size + 1;
        buffer_add(&table->rebuilt, text, size);
        table_put(&table->by_hash, hash, place);
    }
    table_put(&table->by_old_offset, offset, place);
    return place;
}

static inline uint64_t string_offset(struct part *table, uint64_t offset)
{
    uint64_t place = table_get(&table->by_old_offset, offset);
    return (place ? place : add_string(table, offset)) - 1;
}

uint64_t part_new_offset(struct part *part, uint64_t offset)
{
    if (part->kind == PART_STR || part->kind == PART_LINE_STR)
        return string_offset(part, offset);
    size_t low = 0, high = part->splices.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (part->splices.at[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return offset + (low ? part->splices.at[low - 1].shift : 0);
}

/* A relocated field is edited through its relocation, with all the others. */
static bool is_ours(const struct part *part, struct cursor *cursor, size_t size)
{
    size_t offset = cursor->at;
    if (size)
        cursor_skip(cursor, size);
    else
        cursor_leb(cursor);
    return !cursor->overrun && !table_get(&part->relocated, offset);
}

void part_string_offset(struct part *part, struct cursor *cursor, size_t size, struct part *table)
{
    if (!is_ours(part, cursor, size) || part->dwarf->pass != PASS_STRINGS)
        return;
    uint8_t *field = cursor->data + cursor->at - size;
    uint64_t offset = 0;
    if (table)
        offset = string_offset(table, number_load(field, size, cursor->big_endian));
    if (!table || (size == 4 && offset > UINT32_MAX))
        part_fail(part, cursor->at - size,
                  table ? "the strings outgrow 32 bits" : "damaged: there is no string table");
    else
        number_store(field, size, cursor->big_endian, offset);
}

void part_reference(struct part *part, struct cursor *cursor, size_t size, struct part *target, uint64_t base)
{
    struct reference reference = {part, target, cursor->at, size, base};
    if (!is_ours(part, cursor, size) || !target)
        return;
    if (part->dwarf->pass == PASS_STRINGS)
        vec_push(&part->dwarf->waiting, reference);
    else if (part->dwarf->pass == PASS_OFFSETS)
        part_move_reference(&reference);
}

void part_move_reference(const struct reference *reference)
{
    struct part *part = reference->part, *target = reference->target;
    if (!target->splices.count)
        return;
    struct cursor field = cursor_at(part_cursor(part), reference->offset);
    field.big_endian &= part->kind != PART_GDB_INDEX;
    struct cursor reader = field;
    uint64_t old;
    if (reference->size)
        old = cursor_number(&reader, reference->size);
    else
        old = cursor_leb(&reader);
    if (old > target->section->data.size) /* A linker's mark for what it discarded. */
        return;
    uint64_t value =
        part_new_offset(target, reference->base + old) - part_new_offset(target, reference->base);
    size_t size = reader.at - field.at, bits = size * (reference->size ? 8 : 7);
    if (bits < 64 && value >> bits)
        part_fail(part, reference->offset, "an offset outgrows its field; choose a shorter replacement");
    if (reference->size)
        cursor_put(&field, size, value);
    for (; field.at < reader.at; value >>= 7) /* LEB128 keeps its length. */
        cursor_put(&field, 1, (value & 0x7f) | (field.at + 1 < reader.at ? 0x80 : 0));
}
