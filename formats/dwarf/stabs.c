#include "formats/dwarf/stabs.h"

#include "common/base/error.h"
#include "common/base/hash.h"

enum { ENTRY_SIZE = 12, TYPE_AT = 4, VALUE_AT = 8, TYPE_UNIT_HEADER = 0 };

/* Each unit has a string table of its own. Its header entry gives that table's size. */
struct unit {
    uint8_t *header;
    size_t old_start, old_end, new_start;
    struct table by_hash;
};

static uint64_t add_string(struct unit *unit, struct buffer *out, const char *text)
{
    uint64_t hash = hash_bytes(span_of(text)), place = table_get(&unit->by_hash, hash);
    if (!place || !text_equal(out->data + place - 1, text)) {
        table_put(&unit->by_hash, hash, place = out->size + 1);
        buffer_add(out, text, strlen(text) + 1);
    }
    return place - 1 - unit->new_start;
}

bool stabs_edit(struct elf *elf, struct dwarf_editor editor, bool *changed)
{
    struct section *entries = elf_find(elf, ".stab"), *table = elf_find(elf, ".stabstr");
    if (!entries || !table || (entries->flags | table->flags) & (SHF_ALLOC | SHF_COMPRESSED))
        return true;
    struct unit unit = {0};
    struct buffer out = {0};
    bool big = elf->big_endian;
    for (size_t at = 0; at + ENTRY_SIZE <= entries->data.size; at += ENTRY_SIZE) {
        uint8_t *entry = (uint8_t *)entries->data.data + at;
        if (entry[TYPE_AT] == TYPE_UNIT_HEADER) {
            unit = (struct unit){entry,
                                 unit.old_end,
                                 unit.old_end + (size_t)number_load(entry + VALUE_AT, 4, big),
                                 out.size,
                                 {0}};
            add_string(&unit, &out, "");
        }
        uint64_t offset = unit.old_start + number_load(entry, 4, big);
        if (!unit.header || offset >= table->data.size)
            return fail(".stab at offset 0x%zx: damaged: it points at no string", at);
        const char *old = elf_string(table, offset), *text = editor.edit(editor.context, old);
        *changed |= text != old;
        number_store(entry, 4, big, add_string(&unit, &out, text));
        number_store(unit.header + VALUE_AT, 4, big, out.size - unit.new_start);
    }
    table->data = buffer_span(&out);
    return table->edited = true;
}
