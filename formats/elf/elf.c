#include "formats/elf/elf.h"

#include "common/error.h"

#include <inttypes.h>

/* A record's fields in file order. One that moves between the classes has a row for each, with size 0 in the
 * other. */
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
        size_t size = elf->wide ? field->wide : field->narrow;
        if (size && direction == READ)
            *value = cursor_number(cursor, size);
        else if (size)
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
    transfer(elf, WRITE, cursor, section_fields, section);
}

void elf_put_segment(const struct elf *elf, struct cursor *cursor, struct segment *segment)
{
    transfer(elf, WRITE, cursor, segment_fields, segment);
}

bool elf_is(struct span bytes)
{
    return span_starts(bytes, ELFMAG);
}

/* Files with very many sections keep the count, and the index of the names, in section 0. */
static bool read_sections(struct elf *elf, struct cursor file)
{
    if (elf->section_size != (elf->wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)))
        return fail("offset 0: section headers of unknown size %" PRIu64, elf->section_size);
    struct cursor table = cursor_at(file, elf->sections_at);
    for (uint64_t count = elf->section_count; !elf->sections.count || elf->sections.count < count;) {
        struct section section = {.name = "", .stored = {"", 0}};
        transfer(elf, READ, &table, section_fields, &section);
        if (table.overrun)
            return fail("offset 0x%" PRIx64 ": the section headers run past the end of the file",
                        elf->sections_at);
        if (section.type != SHT_NULL && section.type != SHT_NOBITS && section.size) {
            struct cursor start = cursor_at(file, section.offset),
                          contents = cursor_take(&start, section.size);
            if (contents.overrun)
                return fail("offset 0x%" PRIx64 ": section %zu runs past the end of the file", section.offset,
                            elf->sections.count);
            section.stored = cursor_rest(contents);
        }
        section.data = section.stored;
        section.data_alignment = section.alignment;
        count = count ? count : section.size;
        vec_push(&elf->sections, section);
    }
    const struct section *names =
        elf_section(elf, elf->names_index == SHN_XINDEX ? elf->sections.at[0].link : elf->names_index);
    if (elf->names_index && (!names || names->type != SHT_STRTAB))
        return fail("offset 0: section %" PRIu64 " is not a table of section names", elf->names_index);
    vec_each(section, &elf->sections)
        section->name = elf_string(names, section->name_offset);
    return true;
}

static bool read_segments(struct elf *elf, struct cursor file)
{
    uint64_t count =
        elf->segment_count == PN_XNUM && elf->sections.count ? elf->sections.at[0].info : elf->segment_count;
    if (count && elf->segment_size != (elf->wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
        return fail("offset 0: program headers of unknown size %" PRIu64, elf->segment_size);
    for (struct cursor table = cursor_at(file, elf->segments_at); elf->segments.count < count;) {
        struct segment segment;
        transfer(elf, READ, &table, segment_fields, &segment);
        if (table.overrun)
            return fail("offset 0x%" PRIx64 ": the program headers run past the end of the file",
                        elf->segments_at);
        vec_push(&elf->segments, segment);
    }
    return true;
}

bool elf_open(struct elf *elf, struct span file)
{
    *elf = (struct elf){.file = file};
    if (file.size < EI_NIDENT)
        return fail("offset 0: the ELF header is cut short");
    int class = (uint8_t)file.data[EI_CLASS], order = (uint8_t)file.data[EI_DATA];
    if ((class != ELFCLASS32 && class != ELFCLASS64) || (order != ELFDATA2LSB && order != ELFDATA2MSB))
        return fail("offset 0x4: unknown ELF class or byte order");
    elf->wide = class == ELFCLASS64;
    elf->big_endian = order == ELFDATA2MSB;
    struct cursor cursor = cursor_at(cursor_on(file, elf->big_endian), EI_NIDENT);
    transfer(elf, READ, &cursor, header_fields, elf);
    if (cursor.overrun)
        return fail("offset 0: the ELF header is cut short");
    return (!elf->sections_at || read_sections(elf, cursor)) && read_segments(elf, cursor);
}

struct section *elf_section(const struct elf *elf, uint64_t index)
{
    return index && index < elf->sections.count ? &elf->sections.at[index] : NULL;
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
    return elf->file.size > mark.size && span_equal(span_from(elf->file, elf->file.size - mark.size), mark);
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
        if (segment->type == PT_NOTE && !id.size && !elf->sections.count)
            id = build_id_in(cursor_on(cursor_rest(cursor_take(&start, segment->size)), elf->big_endian),
                             segment->alignment);
    }
    return id;
}

const char *elf_string(const struct section *table, uint64_t offset)
{
    bool sound = table && offset < table->data.size && !table->data.data[table->data.size - 1];
    return sound ? table->data.data + offset : "";
}

static size_t symbol_size(const struct elf *elf)
{
    return elf->wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

size_t elf_symbol_count(const struct elf *elf, const struct section *table)
{
    return table ? table->data.size / symbol_size(elf) : 0;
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
    if (section != SHN_XINDEX)
        return section < SHN_LORESERVE ? elf_section(elf, section) : NULL;
    /* Assemblers put the table of large indexes next to the symbols. */
    const struct section *large = elf_section(elf, elf_index(elf, table) + 1);
    if ((!large || large->type != SHT_SYMTAB_SHNDX) && !(large = elf_find_type(elf, SHT_SYMTAB_SHNDX)))
        return NULL;
    struct cursor cursor = cursor_at(elf_cursor(elf, large), index * 4);
    return elf_section(elf, cursor_number(&cursor, 4));
}
