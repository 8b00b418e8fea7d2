/* What the files of this folder share. */
#ifndef RBCC_DWARF_PARTS_H
#define RBCC_DWARF_PARTS_H

#include "common/base/error.h"
#include "formats/dwarf/editor.h"

#include <inttypes.h>

/* In the order in which they are walked, which decides the order of the strings. */
enum part_kind {
    PART_INFO,
    PART_TYPES,
    PART_LINE,
    PART_STR_OFFSETS,
    PART_MACRO,
    PART_MACINFO,
    PART_NAMES,
    PART_PUBNAMES,
    PART_GNU_PUBNAMES,
    PART_ARANGES,
    PART_GDB_INDEX,
    PART_CU_INDEX,
    PART_TU_INDEX,
    PART_STR,
    PART_LINE_STR,
    PART_ABBREV,
    PART_LOC,
    PART_LOCLISTS,
    PART_INERT,
    PART_UNKNOWN,
    PART_KINDS
};

/* One file may hold several sets of sections that do not refer to each other. */
enum family { FAMILY_PLAIN, FAMILY_SPLIT, FAMILY_LTO, FAMILIES };

/* An inline string that gets new text. */
struct splice {
    size_t offset, old_size;
    const char *text;
    uint64_t shift; /* How far the bytes after the string move, modulo 2^64. */
};

/* A debug section under edit. */
struct part {
    struct dwarf *dwarf;
    struct section *section;
    enum part_kind kind;
    enum family family;
    VEC(struct splice) splices;
    struct section *relocations; /* Only an object has relocations; otherwise this is NULL. */
    struct table relocated;      /* Offset to the first relocation there, plus 1. */
    struct table visited;        /* Location expressions, which lists may share. */
    struct table contributions;  /* In a .dwp file, a unit's offset to its abbreviations' offset, plus 1. */

    /* A string table is rebuilt here. The tables give new offsets, plus 1. */
    struct buffer rebuilt;
    struct table by_old_offset, by_hash;
};

/* A field that holds the distance from `base` to a place in `target`. A size of 0 means LEB128. */
struct reference {
    struct part *part, *target;
    size_t offset, size;
    uint64_t base;
};

enum pass { PASS_SPLIT_IDS, PASS_STRINGS, PASS_OFFSETS };

struct dwarf {
    struct elf *elf;
    struct part **by_section;
    VEC(struct part *) parts;
    struct part *first[FAMILIES][PART_KINDS];
    struct dwarf *shared;
    struct dwarf_editor editor;
    enum pass pass;
    VEC(struct reference) waiting; /* Seen before all splices were known. */
    split_ids *ids;
    struct table abbreviations; /* Compiled tables, by place and format. */
    uint64_t split_version;
    bool changed, failed;
};

struct format {
    uint64_t version;
    size_t offset_size, address_size;
    size_t start; /* The offset of the unit. */
};

/* Errors stick, as a cursor's overrun does, so walkers need not test every step. */
void part_fail(const struct part *part, size_t offset, const char *format, ...) PRINTF(3);
/* False after an error or an overrun of `cursor`, which it reports as damage to the thing at `offset`. */
bool part_sound(const struct part *part, const struct cursor *cursor, size_t offset);

static inline struct cursor part_cursor(const struct part *part)
{
    return elf_cursor(part->dwarf->elf, part->section);
}

static inline struct part *part_sibling(const struct part *part, enum part_kind kind)
{
    return part->dwarf->first[part->family][kind];
}

/* NULL if the dwz file is not being edited. */
static inline struct part *part_shared(const struct part *part, enum part_kind kind)
{
    if (part->dwarf->shared)
        return part->dwarf->shared->first[FAMILY_PLAIN][kind];
    return NULL;
}

/* Reads a field, with any relocations applied. `target`, if given, becomes the part that they point into. */
uint64_t part_read(const struct part *part, struct cursor *cursor, size_t size, struct part **target);
/* Reads a unit's length, and returns a cursor on the rest of the unit. */
struct cursor part_take_unit(struct part *part, struct cursor *cursor, struct format *format);

/* Each of these moves past one field, and edits it if the pass calls for that. */
void part_inline_string(struct part *part, struct cursor *cursor);
void part_string_offset(struct part *part, struct cursor *cursor, size_t size, struct part *table);
void part_reference(struct part *part, struct cursor *cursor, size_t size, struct part *target,
                    uint64_t base);

/* Where an old offset ends up. For a string table, asking adds the string. */
uint64_t part_new_offset(struct part *part, uint64_t offset);
void part_move_reference(const struct reference *reference);

/* Moves past a value. False for an unknown form. */
bool dwarf_walk_form(struct part *part, struct cursor *cursor, const struct format *format, uint64_t form);
void dwarf_walk_expression(struct part *part, struct cursor expression, struct part *units,
                           const struct format *format);
void dwarf_walk_locations(struct part *lists, uint64_t offset, struct part *units,
                          const struct format *format);
void dwarf_walk_location_table(struct part *lists, uint64_t base, struct part *units,
                               const struct format *format);
void dwarf_note_contributions(struct part *part);
void dwarf_move_relocations(struct dwarf *dwarf);

typedef void part_walker(struct part *part);
part_walker dwarf_walk_units, dwarf_walk_lines, dwarf_walk_string_offsets, dwarf_walk_macros,
    dwarf_walk_macinfo, dwarf_walk_names, dwarf_walk_pubnames, dwarf_walk_aranges, dwarf_walk_gdb_index,
    dwarf_walk_package_index;

#endif
