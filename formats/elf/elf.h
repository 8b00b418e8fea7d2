/* ELF files of either class and byte order. Sections are edited where they lie, in memory that the caller
 * owns. */
#ifndef RBCC_ELF_ELF_H
#define RBCC_ELF_ELF_H

#include "common/os/replace.h"
#include "formats/cursor.h"

#include <elf.h>

#ifndef SHT_CREL
#define SHT_CREL 0x40000014
#endif

/* The first three are the values of ch_type. */
enum compression { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD, COMPRESSION_ZDEBUG };

struct section {
    const char *name;
    uint64_t name_offset, type, flags, address, offset, size, link, info, alignment, entry_size;
    struct span stored; /* The bytes as they lie in the file. */
    struct span data;   /* The decompressed bytes with any edits, once elf_load has run. */
    uint64_t data_alignment;
    enum compression compression;
    bool loaded;
    bool is_compact; /* Stored as CREL, though `type` and `data` are those of REL or RELA; see crel.h. */
    bool edited;     /* Its data must be stored anew. */
};

struct segment {
    uint64_t type, flags, offset, address, physical_address, size, memory_size, alignment;
};

struct elf {
    struct span file;
    bool wide, big_endian;
    uint64_t type, machine, version, entry, segments_at, sections_at, flags, header_size, segment_size,
        segment_count, section_size, section_count, names_index;
    VEC(struct section) sections;
    VEC(struct segment) segments;
};

struct symbol {
    uint64_t name, info, other, section, value, size;
};

bool elf_is(struct span bytes);
bool elf_open(struct elf *elf, struct span file);
/* NULL if the index is 0 or out of range. */
struct section *elf_section(const struct elf *elf, uint64_t index);
struct section *elf_section_names(const struct elf *elf);
struct section *elf_find(const struct elf *elf, const char *name);
struct section *elf_find_type(const struct elf *elf, uint64_t type);
/* Fills in the section's `data`. */
bool elf_load(const struct elf *elf, struct section *section);
/* The size that elf_load would give, by the section's own word. */
uint64_t elf_stated_size(const struct elf *elf, const struct section *section);
/* Frees what elf_load expanded. */
void elf_unload(struct section *section);
/* True for a separate debug file, whose loaded sections are empty shells. */
bool elf_is_debug_only(const struct elf *elf);
/* True for a kernel module with a signature, which any change would break. */
bool elf_is_signed(const struct elf *elf);
/* The build ID's bytes in the file; empty if there is none. */
struct span elf_build_id(const struct elf *elf);

static inline size_t elf_word(const struct elf *elf)
{
    if (elf->wide)
        return 8;
    return 4;
}

static inline struct cursor elf_cursor(const struct elf *elf, const struct section *section)
{
    return cursor_on(section->data, elf->big_endian);
}

static inline size_t elf_index(const struct elf *elf, const struct section *section)
{
    return (size_t)(section - elf->sections.at);
}

/* The string at an offset in a string table; "" if there is none. */
const char *elf_string(const struct section *table, uint64_t offset);
size_t elf_symbol_count(const struct elf *elf, const struct section *table);
struct symbol elf_symbol(const struct elf *elf, const struct section *table, uint64_t index);
void elf_put_symbol(const struct elf *elf, const struct section *table, uint64_t index, struct symbol symbol);
/* The section that defines a symbol, or NULL. */
struct section *elf_symbol_section(const struct elf *elf, const struct section *table, uint64_t index);

/* The writer uses these to store headers at the cursor. */
void elf_put_header(struct elf *elf, struct cursor *cursor);
void elf_put_section(const struct elf *elf, struct cursor *cursor, struct section *section);
void elf_put_segment(const struct elf *elf, struct cursor *cursor, struct segment *segment);

#endif
