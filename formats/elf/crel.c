#include "formats/elf/crel.h"

#include "common/base/error.h"

#include <inttypes.h>

/* The header is a count, a flag for addends, and the number of low zero bits that all offsets share. Each
 * entry starts with the step in the offset, whose low bits say which other fields change. */
enum { HEADER_SHIFT = 3, HEADER_ADDENDS = 4, HEADER_BITS = 3 };
enum { NEW_SYMBOL = 1, NEW_TYPE = 2, NEW_ADDEND = 4 };

static unsigned flag_bits(const struct section *table)
{
    if (table->type == SHT_RELA)
        return 3;
    return 2;
}

static bool expand(const struct elf *elf, struct section *table)
{
    struct cursor cursor = elf_cursor(elf, table);
    uint64_t header = cursor_leb(&cursor), count = header >> HEADER_BITS, offset = 0;
    if (count > table->data.size)
        return false;
    if (header & HEADER_ADDENDS)
        table->type = SHT_RELA;
    else
        table->type = SHT_REL;
    size_t size = (size_t)count * reloc_entry_size(elf, table);
    table->data = (struct span){pool_alloc(size, 1), size};
    table->is_compact = table->loaded = true;
    struct relocation entry = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t first = cursor_number(&cursor, 1);
        offset += (first & 0x7f) >> flag_bits(table);
        if (first & 0x80)
            offset += cursor_leb(&cursor) << (7 - flag_bits(table));
        if (first & NEW_SYMBOL)
            entry.symbol = (uint32_t)(entry.symbol + cursor_signed_leb(&cursor));
        if (first & NEW_TYPE)
            entry.type = (uint32_t)(entry.type + cursor_signed_leb(&cursor));
        if (first & NEW_ADDEND && table->type == SHT_RELA)
            entry.addend += cursor_signed_leb(&cursor);
        if (!elf->wide && (entry.symbol >> 24 || entry.type >> 8))
            return false;
        entry.offset = offset << (header & HEADER_SHIFT);
        reloc_put_whole(elf, table, i, entry);
    }
    return !cursor.overrun && !cursor_more(&cursor);
}

bool crel_expand(struct elf *elf)
{
    vec_each(table, &elf->sections)
        if (table->type == SHT_CREL && !(table->flags & (SHF_ALLOC | SHF_COMPRESSED)) && !expand(elf, table))
            return fail("%s at offset 0x%" PRIx64 ": damaged compact relocations", table->name,
                        table->offset);
    return true;
}

static void encode_entry(const struct elf *elf, const struct section *table, struct relocation entry,
                         struct relocation last, unsigned shift, struct buffer *out)
{
    uint64_t step = entry.offset - last.offset, addend = entry.addend - last.addend;
    if (!elf->wide) {
        step = (uint32_t)step;
        addend = (uint64_t)(int32_t)addend;
    }
    step >>= shift;
    uint64_t first = step << flag_bits(table) & 0x7f, rest = step >> (7 - flag_bits(table));
    first |= entry.symbol != last.symbol ? NEW_SYMBOL : 0;
    first |= entry.type != last.type ? NEW_TYPE : 0;
    first |= addend ? NEW_ADDEND : 0;
    buffer_byte(out, (int)first | (rest ? 0x80 : 0));
    if (rest)
        leb_append(out, rest);
    if (entry.symbol != last.symbol)
        signed_leb_append(out, (int32_t)(entry.symbol - last.symbol));
    if (entry.type != last.type)
        signed_leb_append(out, (int32_t)(entry.type - last.type));
    if (addend)
        signed_leb_append(out, (int64_t)addend);
}

struct span crel_encode(const struct elf *elf, const struct section *table)
{
    size_t count = reloc_count(elf, table);
    uint64_t all_offsets = 1 << HEADER_SHIFT;
    for (size_t i = 0; i < count; i++)
        all_offsets |= reloc_get(elf, table, i).offset;
    unsigned shift = (unsigned)__builtin_ctzll(all_offsets);
    struct buffer out = {0};
    leb_append(&out, (uint64_t)count << HEADER_BITS | (table->type == SHT_RELA ? HEADER_ADDENDS : 0) | shift);
    struct relocation last = {0};
    for (size_t i = 0; i < count; i++) {
        struct relocation entry = reloc_get(elf, table, i);
        encode_entry(elf, table, entry, last, shift, &out);
        last = entry;
    }
    return buffer_span(&out);
}
