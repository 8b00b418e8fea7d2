#include "formats/elf/elf.h"

#include "common/base/error.h"

#include <gelf.h>
#include <inttypes.h>

/* libelf reads the headers. These tables serve the writer, and symbols, which are edited where they lie.
 * A record's fields are in file order. One that moves between the classes has a row for each, with size 0 in
 * the other. */
struct field {
    size_t place;
    uint8_t narrow, wide;
};

#define HEADER(name, narrow, wide)                                                                           \
    {                                                                                                        \
        offsetof(struct elf, name), narrow, wide                                                             \
    }
#define SECTION(name, narrow, wide)                                                                          \
    {                                                                                                        \
        offsetof(struct section, name), narrow, wide                                                         \
    }
#define SEGMENT(name, narrow, wide)                                                                          \
    {                                                                                                        \
        offsetof(struct segment, name), narrow, wide                                                         \
    }
#define SYMBOL(name, narrow, wide)                                                                           \
    {                                                                                                        \
        offsetof(struct symbol, name), narrow, wide                                                          \
    }

static const struct field header_fields[] = {HEADER(type, 2, 2),         HEADER(machine, 2, 2),
                                             HEADER(version, 4, 4),      HEADER(entry, 4, 8),
                                             HEADER(segments_at, 4, 8),  HEADER(sections_at, 4, 8),
                                             HEADER(flags, 4, 4),        HEADER(header_size, 2, 2),
                                             HEADER(segment_size, 2, 2), HEADER(segment_count, 2, 2),
                                             HEADER(section_size, 2, 2), HEADER(section_count, 2, 2),
                                             HEADER(names_index, 2, 2),  {0}};
static const struct field section_fields[] = {SECTION(name_offset, 4, 4),
                                              SECTION(type, 4, 4),
                                              SECTION(flags, 4, 8),
                                              SECTION(address, 4, 8),
                                              SECTION(offset, 4, 8),
                                              SECTION(size, 4, 8),
                                              SECTION(link, 4, 4),
                                              SECTION(info, 4, 4),
                                              SECTION(alignment, 4, 8),
                                              SECTION(entry_size, 4, 8),
                                              {0}};
static const struct field segment_fields[] = {SEGMENT(type, 4, 4),
                                              SEGMENT(flags, 0, 4),
                                              SEGMENT(offset, 4, 8),
                                              SEGMENT(address, 4, 8),
                                              SEGMENT(physical_address, 4, 8),
                                              SEGMENT(size, 4, 8),
                                              SEGMENT(memory_size, 4, 8),
                                              SEGMENT(flags, 4, 0),
                                              SEGMENT(alignment, 4, 8),
                                              {0}};
static const struct field symbol_fields[] = {SYMBOL(name, 4, 4),  SYMBOL(value, 4, 0), SYMBOL(size, 4, 0),
                                             SYMBOL(info, 1, 1),  SYMBOL(other, 1, 1), SYMBOL(section, 2, 2),
                                             SYMBOL(value, 0, 8), SYMBOL(size, 0, 8),  {0}};

enum direction { READ, WRITE };

static void transfer(const struct elf *elf, enum direction direction, struct cursor *cursor,
                     const struct field *field, void *record)
{
    for (; field->narrow || field->wide; field++) {
        uint64_t *value = (uint64_t *)((char *)record + field->place);
        size_t size;
        if (elf->wide)
            size = field->wide;
        else
            size = field->narrow;
        if (!size)
            continue;
        if (direction == READ)
            *value = cursor_number(cursor, size);
        else
            cursor_put(cursor, size, *value);
    }
}

void elf_put_header(struct elf *elf, struct cursor *cursor)
{
    cursor_skip(cursor, EI_NIDENT);
    transfer(elf, WRITE, cursor, header_fields, elf);
}

void elf_put_section(const struct elf *elf, struct cursor *cursor, struct section *section)
{
    struct section stored = *section;
    if (section->is_compact)
        stored.type = SHT_CREL;
    transfer(elf, WRITE, cursor, section_fields, &stored);
}

void elf_put_segment(const struct elf *elf, struct cursor *cursor, struct segment *segment)
{
    transfer(elf, WRITE, cursor, segment_fields, segment);
}

bool elf_is(struct span bytes)
{
    return span_starts(bytes, ELFMAG);
}

static void read_header(struct elf *elf, const GElf_Ehdr *header)
{
    *elf = (struct elf){.file = elf->file,
                        .wide = header->e_ident[EI_CLASS] == ELFCLASS64,
                        .big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB,
                        .type = header->e_type,
                        .machine = header->e_machine,
                        .version = header->e_version,
                        .entry = header->e_entry,
                        .segments_at = header->e_phoff,
                        .sections_at = header->e_shoff,
                        .flags = header->e_flags,
                        .header_size = header->e_ehsize,
                        .segment_size = header->e_phentsize,
                        .segment_count = header->e_phnum,
                        .section_size = header->e_shentsize,
                        .section_count = header->e_shnum,
                        .names_index = header->e_shstrndx};
}

static bool add_section(struct elf *elf, const GElf_Shdr *header)
{
    struct section section = {.name = "",
                              .name_offset = header->sh_name,
                              .type = header->sh_type,
                              .flags = header->sh_flags,
                              .address = header->sh_addr,
                              .offset = header->sh_offset,
                              .size = header->sh_size,
                              .link = header->sh_link,
                              .info = header->sh_info,
                              .alignment = header->sh_addralign,
                              .entry_size = header->sh_entsize,
                              .stored = {"", 0},
                              .data_alignment = header->sh_addralign};
    /* elf_rawdata would copy a table that lies unaligned, as in an archive, and edits must reach the file. */
    if (section.type != SHT_NULL && section.type != SHT_NOBITS && section.size) {
        struct cursor start = cursor_at(cursor_on(elf->file, elf->big_endian), section.offset);
        struct cursor contents = cursor_take(&start, section.size);
        if (contents.overrun)
            return fail("offset 0x%" PRIx64 ": section %zu runs past the end of the file", section.offset,
                        elf->sections.count);
        section.stored = cursor_rest(contents);
    }
    section.data = section.stored;
    vec_push(&elf->sections, section);
    return true;
}

static bool read_sections(struct elf *elf, Elf *reader)
{
    size_t count;
    if (elf->section_size != gelf_fsize(reader, ELF_T_SHDR, 1, EV_CURRENT))
        return fail("offset 0: section headers of unknown size %" PRIu64, elf->section_size);
    /* libelf reports no sections, and no error, for a table that is cut short. */
    if (elf_getshdrnum(reader, &count) != 0 || !count)
        return fail("offset 0x%" PRIx64 ": the section headers run past the end of the file",
                    elf->sections_at);
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(reader, i), &header))
            return fail("offset 0x%" PRIx64 ": section %zu: %s", elf->sections_at, i, elf_errmsg(-1));
        if (!add_section(elf, &header))
            return false;
    }
    const struct section *names = elf_section_names(elf);
    if (elf->names_index && (!names || names->type != SHT_STRTAB))
        return fail("offset 0: section %" PRIu64 " is not a table of section names", elf->names_index);
    vec_each(section, &elf->sections)
        section->name = elf_string(names, section->name_offset);
    return true;
}

static bool read_segments(struct elf *elf, Elf *reader)
{
    /* elf_getphdrnum would leave out, in silence, those that are cut off. */
    uint64_t count = elf->segment_count;
    if (count == PN_XNUM && elf->sections.count)
        count = elf->sections.at[0].info;
    if (count && elf->segment_size != gelf_fsize(reader, ELF_T_PHDR, 1, EV_CURRENT))
        return fail("offset 0: program headers of unknown size %" PRIu64, elf->segment_size);
    while (elf->segments.count < count) {
        GElf_Phdr header;
        if (!gelf_getphdr(reader, (int)elf->segments.count, &header))
            return fail("offset 0x%" PRIx64 ": the program headers run past the end of the file",
                        elf->segments_at);
        vec_push(&elf->segments,
                 (struct segment){header.p_type, header.p_flags, header.p_offset, header.p_vaddr,
                                  header.p_paddr, header.p_filesz, header.p_memsz, header.p_align});
    }
    return true;
}

static bool read_tables(struct elf *elf, Elf *reader)
{
    GElf_Ehdr header;
    if (elf->file.size < sizeof(Elf32_Ehdr) || !reader)
        return fail("offset 0: the ELF header is cut short");
    if (!gelf_getehdr(reader, &header))
        return fail("offset 0x4: unknown ELF class or byte order");
    read_header(elf, &header);
    if (elf->sections_at && !read_sections(elf, reader))
        return false;
    return read_segments(elf, reader);
}

bool elf_open(struct elf *elf, struct span file)
{
    *elf = (struct elf){.file = file};
    elf_version(EV_CURRENT);
    Elf *reader = elf_memory((char *)file.data, file.size);
    bool done = read_tables(elf, reader);
    elf_end(reader);
    return done;
}

struct section *elf_section_names(const struct elf *elf)
{
    /* A file with very many sections keeps this index in section 0. */
    if (elf->names_index == SHN_XINDEX && elf->sections.count)
        return elf_section(elf, elf->sections.at[0].link);
    return elf_section(elf, elf->names_index);
}

struct section *elf_section(const struct elf *elf, uint64_t index)
{
    if (index && index < elf->sections.count)
        return &elf->sections.at[index];
    return NULL;
}

struct section *elf_find(const struct elf *elf, const char *name)
{
    vec_each(section, &elf->sections)
        if (text_equal(section->name, name) && section->stored.size)
            return section;
    return NULL;
}

struct section *elf_find_type(const struct elf *elf, uint64_t type)
{
    vec_each(section, &elf->sections)
        if (section->type == type)
            return section;
    return NULL;
}

bool elf_is_debug_only(const struct elf *elf)
{
    vec_each(section, &elf->sections)
        if (section->type == SHT_NOBITS && section->flags & SHF_ALLOC && !(section->flags & SHF_WRITE))
            return true;
    return false;
}

bool elf_is_signed(const struct elf *elf)
{
    struct span mark = span_of("~Module signature appended~\n");
    if (elf->file.size <= mark.size)
        return false;
    return span_equal(span_from(elf->file, elf->file.size - mark.size), mark);
}

static struct span build_id_in(struct cursor notes, uint64_t alignment)
{
    for (uint64_t mask = alignment == 8 ? 7 : 3; cursor_more(&notes);) {
        uint64_t name_size = cursor_number(&notes, 4), size = cursor_number(&notes, 4),
                 type = cursor_number(&notes, 4);
        struct span name = cursor_rest(cursor_take(&notes, name_size));
        cursor_skip(&notes, -notes.at & mask);
        struct span value = cursor_rest(cursor_take(&notes, size));
        cursor_skip(&notes, -notes.at & mask);
        if (type == NT_GNU_BUILD_ID && span_equal(name, (struct span){"GNU", 4}))
            return value;
    }
    return span_of("");
}

struct span elf_build_id(const struct elf *elf)
{
    struct span id = span_of("");
    vec_each(section, &elf->sections)
        if (section->type == SHT_NOTE && !id.size)
            id = build_id_in(cursor_on(section->stored, elf->big_endian), section->alignment);
    vec_each(segment, &elf->segments) {
        struct cursor start = cursor_at(cursor_on(elf->file, elf->big_endian), segment->offset);
        if (segment->type != PT_NOTE || id.size)
            continue;
        if (!elf->sections.count)
            id = build_id_in(cursor_on(cursor_rest(cursor_take(&start, segment->size)), elf->big_endian),
                             segment->alignment);
    }
    return id;
}

const char *elf_string(const struct section *table, uint64_t offset)
{
    bool sound = table && offset < table->data.size && !table->data.data[table->data.size - 1];
    if (sound)
        return table->data.data + offset;
    return "";
}

static size_t symbol_size(const struct elf *elf)
{
    if (elf->wide)
        return sizeof(Elf64_Sym);
    return sizeof(Elf32_Sym);
}

size_t elf_symbol_count(const struct elf *elf, const struct section *table)
{
    if (table)
        return table->data.size / symbol_size(elf);
    return 0;
}

struct symbol elf_symbol(const struct elf *elf, const struct section *table, uint64_t index)
{
    struct symbol symbol = {0};
    if (index < elf_symbol_count(elf, table)) {
        struct cursor cursor = cursor_at(elf_cursor(elf, table), index * symbol_size(elf));
        transfer(elf, READ, &cursor, symbol_fields, &symbol);
    }
    return symbol;
}

void elf_put_symbol(const struct elf *elf, const struct section *table, uint64_t index, struct symbol symbol)
{
    struct cursor cursor = cursor_at(elf_cursor(elf, table), index * symbol_size(elf));
    transfer(elf, WRITE, &cursor, symbol_fields, &symbol);
}

struct section *elf_symbol_section(const struct elf *elf, const struct section *table, uint64_t index)
{
    if (index >= elf_symbol_count(elf, table))
        return NULL;
    size_t place = index * symbol_size(elf) +
                   (elf->wide ? offsetof(Elf64_Sym, st_shndx) : offsetof(Elf32_Sym, st_shndx));
    uint64_t section = number_load((const uint8_t *)table->data.data + place, 2, elf->big_endian);
    if (section != SHN_XINDEX) {
        if (section < SHN_LORESERVE)
            return elf_section(elf, section);
        return NULL;
    }
    /* Assemblers put the table of large indexes next to the symbols. */
    const struct section *large = elf_section(elf, elf_index(elf, table) + 1);
    if ((!large || large->type != SHT_SYMTAB_SHNDX) && !(large = elf_find_type(elf, SHT_SYMTAB_SHNDX)))
        return NULL;
    struct cursor cursor = cursor_at(elf_cursor(elf, large), index * 4);
    return elf_section(elf, cursor_number(&cursor, 4));
}
