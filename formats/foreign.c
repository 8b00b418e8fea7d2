#include "formats/foreign.h"

static void add_section(struct elf *elf, const char *name, uint64_t offset, uint64_t size, uint64_t flags)
{
    struct cursor cursor = cursor_at(cursor_on(elf->file, false), offset);
    struct span bytes = cursor_rest(cursor_take(&cursor, size));
    if (text_after(name, "__zdebug"))
        name = text_format(".%s", name + 2);
    if (bytes.size)
        vec_push(&elf->sections, (struct section){.name = name,
                                                  .type = SHT_PROGBITS,
                                                  .flags = flags,
                                                  .offset = offset,
                                                  .size = size,
                                                  .stored = bytes,
                                                  .data = bytes,
                                                  .loaded = !text_after(name, ".zdebug")});
}

static const char *take_name(struct cursor *cursor, uint64_t size)
{
    struct span name = cursor_rest(cursor_take(cursor, size));
    return text_copy(name.data, name.size);
}

static uint64_t number_at(struct cursor cursor, uint64_t offset, size_t size)
{
    cursor = cursor_at(cursor, offset);
    return cursor_number(&cursor, size);
}

/* ---- PE and COFF ---- */

enum { COFF_HEADER = 20, COFF_SECTION = 40, COFF_SYMBOL = 18, PE_POINTER_AT = 0x3c };

/* Where the COFF header is, or SIZE_MAX. An object has no magic, so it must be for a usual machine. */
static size_t coff_header_at(struct span file)
{
    enum { I386 = 0x14c, AMD64 = 0x8664, ARM = 0x1c4, ARM64 = 0xaa64, SIGNATURE = 0x4550 };
    struct cursor cursor = cursor_on(file, false);
    uint64_t machine = number_at(cursor, 0, 2), signature_at = number_at(cursor, PE_POINTER_AT, 4);
    if (span_starts(file, "MZ") && number_at(cursor, signature_at, 4) == SIGNATURE)
        return (size_t)signature_at + 4;
    if (machine != I386 && machine != AMD64 && machine != ARM && machine != ARM64)
        return SIZE_MAX;
    if (!number_at(cursor, 16, 2) && number_at(cursor, COFF_HEADER, 1) == '.')
        return 0;
    return SIZE_MAX;
}

uint64_t foreign_link_time(struct span file)
{
    size_t header = coff_header_at(file);
    if (header == SIZE_MAX)
        return 0;
    return number_at(cursor_on(file, false), header + 4, 4);
}

/* The debug directory lies at an address in one of the sections, and its CodeView entry names the PDB. */
static void add_pdb_name(struct elf *elf, struct cursor sections, struct cursor optional)
{
    enum { WIDE = 0x20b, ENTRY = 28, CODEVIEW = 2, BEFORE_NAME = 24 };
    struct cursor file = cursor_on(elf->file, false);
    size_t place = optional.at + (number_at(optional, optional.at, 2) == WIDE ? 160 : 144);
    uint64_t address = number_at(optional, place, 4), size = number_at(optional, place + 4, 4);
    for (; size && cursor_more(&sections); cursor_skip(&sections, COFF_SECTION)) {
        uint64_t inside = address - number_at(file, sections.at + 12, 4);
        if (inside >= number_at(file, sections.at + 16, 4))
            continue;
        struct cursor entries = cursor_at(file, number_at(file, sections.at + 20, 4) + inside);
        for (entries = cursor_take(&entries, size); cursor_more(&entries); cursor_skip(&entries, ENTRY))
            if (number_at(file, entries.at + 12, 4) == CODEVIEW)
                add_section(elf, FOREIGN_PDB, number_at(file, entries.at + 24, 4) + BEFORE_NAME,
                            number_at(file, entries.at + 16, 4) - BEFORE_NAME, 0);
        return;
    }
}

static void open_coff(struct elf *elf, size_t header)
{
    enum { CODE = 0x20, DISCARDABLE = 0x2000000, LONGEST_NAME = 64 };
    struct cursor file = cursor_on(elf->file, false), rest = cursor_at(file, header + COFF_HEADER);
    struct cursor optional = cursor_take(&rest, number_at(file, header + 16, 2));
    struct cursor sections = cursor_take(&rest, number_at(file, header + 2, 2) * COFF_SECTION);
    uint64_t symbols = number_at(file, header + 8, 4),
             names = symbols + number_at(file, header + 12, 4) * COFF_SYMBOL;
    add_pdb_name(elf, sections, optional);
    while (cursor_more(&sections)) {
        size_t at = sections.at;
        const char *name = take_name(&sections, 8);
        uint64_t used = number_at(file, at + 8, 4), size = number_at(file, at + 16, 4),
                 traits = number_at(file, at + 36, 4);
        if (name[0] == '/') {
            struct span text = cursor_rest(cursor_at(file, names + strtoul(name + 1, NULL, 10)));
            name = text_copy(text.data, smaller(text.size, LONGEST_NAME));
        }
        uint64_t flags = (traits & DISCARDABLE ? 0 : SHF_ALLOC) | (traits & CODE ? SHF_EXECINSTR : 0);
        if (number_at(file, at + 20, 4))
            add_section(elf, name, number_at(file, at + 20, 4), used && used < size ? used : size, flags);
        cursor_skip(&sections, COFF_SECTION - 8);
    }
    if (symbols)
        add_section(elf, FOREIGN_NAMES, symbols, names - symbols + number_at(file, names, 4), 0);
}

/* ---- Mach-O ---- */

static bool is_mach(struct span file, bool big_endian)
{
    return (number_at(cursor_on(file, big_endian), 0, 4) | 1) == 0xfeedfacf;
}

static void add_mach_sections(struct elf *elf, struct cursor command)
{
    enum { IS_DEBUG = 0x2000000, IS_CODE = 0x400 };
    size_t word = elf_word(elf);
    cursor_skip(&command, 32 + 4 * word);
    while (cursor_more(&command)) {
        struct cursor fields = cursor_take(&command, elf->wide ? 80 : 68);
        const char *name = take_name(&fields, 16);
        cursor_skip(&fields, 16 + word);
        uint64_t size = cursor_number(&fields, word), offset = cursor_number(&fields, 4);
        cursor_skip(&fields, 12);
        uint64_t traits = cursor_number(&fields, 4);
        if (text_equal(name, "__debug_str_offs")) /* It was cut at sixteen bytes. */
            name = "__debug_str_offsets";
        if (offset)
            add_section(elf, name, offset, size,
                        (traits & IS_DEBUG ? 0 : SHF_ALLOC) | (traits & IS_CODE ? SHF_EXECINSTR : 0));
    }
}

static void open_mach(struct elf *elf)
{
    enum { SEGMENT = 1, SYMBOLS = 2, WIDE_SEGMENT = 0x19 };
    elf->big_endian = is_mach(elf->file, true);
    struct cursor file = cursor_on(elf->file, elf->big_endian);
    elf->wide = number_at(file, 0, 4) & 1;
    struct cursor rest = cursor_at(file, elf->wide ? 32 : 28),
                  commands = cursor_take(&rest, number_at(file, 20, 4));
    add_section(elf, FOREIGN_COMMANDS, commands.at, commands.end - commands.at, 0);
    while (cursor_more(&commands)) {
        uint64_t type = cursor_number(&commands, 4), size = cursor_number(&commands, 4);
        struct cursor command = cursor_take(&commands, size - 8);
        if (type == SEGMENT || type == WIDE_SEGMENT)
            add_mach_sections(elf, command);
        else if (type == SYMBOLS)
            add_section(elf, FOREIGN_NAMES, number_at(file, command.at + 8, 4),
                        number_at(file, command.at + 12, 4), 0);
    }
}

/* A Java class has the same magic, but then its version, which is a larger number. */
bool foreign_split(struct span file, foreign_slices *slices)
{
    enum { MOST_SLICES = 20, ENTRY = 20 };
    struct cursor cursor = cursor_on(file, true);
    uint64_t count = number_at(cursor, 4, 4);
    if (number_at(cursor, 0, 4) != 0xcafebabe || !count || count > MOST_SLICES)
        return false;
    for (size_t at = 8; slices && count; count--, at += ENTRY) {
        struct cursor slice = cursor_at(cursor, number_at(cursor, at + 8, 4));
        vec_push(slices, cursor_rest(cursor_take(&slice, number_at(cursor, at + 12, 4))));
    }
    return true;
}

/* ---- WebAssembly ---- */

static bool is_wasm(struct span file)
{
    return file.size >= 8 && memcmp(file.data, "\0asm", 4) == 0;
}

static void open_wasm(struct elf *elf)
{
    enum { CUSTOM = 0, CODE = 10, DATA = 11 };
    elf->wide = false;
    for (struct cursor cursor = cursor_at(cursor_on(elf->file, false), 8); cursor_more(&cursor);) {
        uint64_t type = cursor_number(&cursor, 1);
        struct cursor body = cursor_take(&cursor, cursor_leb(&cursor));
        if (type == CUSTOM) {
            const char *name = take_name(&body, cursor_leb(&body));
            add_section(elf, name, body.at, body.end - body.at, 0);
        } else if (type == CODE || type == DATA) {
            add_section(elf, type == CODE ? "code" : "data", body.at, body.end - body.at,
                        SHF_ALLOC | (type == CODE ? SHF_EXECINSTR : 0));
        }
    }
}

bool foreign_is(struct span head)
{
    if (is_wasm(head) || is_mach(head, false) || is_mach(head, true) || foreign_split(head, NULL))
        return true;
    return coff_header_at(head) != SIZE_MAX;
}

void foreign_open(struct elf *elf, struct span file)
{
    *elf = (struct elf){.file = file, .wide = true, .type = ET_NONE};
    vec_push(&elf->sections, (struct section){.name = "", .stored = span_of(""), .data = span_of("")});
    if (is_wasm(file))
        open_wasm(elf);
    else if (is_mach(file, false) || is_mach(file, true))
        open_mach(elf);
    else if (coff_header_at(file) != SIZE_MAX)
        open_coff(elf, coff_header_at(file));
}
