/* Questions about DWARF, answered by libdwarf. */
#ifndef RBCC_DWARF_QUERY_H
#define RBCC_DWARF_QUERY_H

#include "formats/elf/elf.h"

struct dwarf_string {
    const char *unit, *attribute;
    const char *text; /* Points into the data of the section that holds it. */
};

/* Returns false to stop. */
typedef bool dwarf_string_visitor(void *context, const struct dwarf_string *string);

/* Visits the string attributes of each unit's first entry, or with `deep` of every entry, as far as they can
 * be read. In an object, this applies the debug relocations in memory. */
void dwarf_query_strings(struct elf *elf, bool deep, dwarf_string_visitor *visit, void *context);

/* Appends the files that the units and their line tables name, each joined to its unit's directory. */
void dwarf_query_sources(struct elf *elf, strings *names);

struct dwarf_member {
    const char *name;
    size_t offset, size;
    enum { MEMBER_OTHER, MEMBER_SIGNED, MEMBER_UNSIGNED, MEMBER_STRING, MEMBER_CHARACTERS } kind;
};

typedef VEC(struct dwarf_member) dwarf_members;

/* An element that is no structure is its own one member. */
struct dwarf_array {
    const char *name, *type;
    size_t row_size;
    dwarf_members members;

    bool is_defined;  /* This entry gives the variable's place, and does not merely declare it. */
    bool is_external; /* Other units may name it. */
    bool unit_has_code;
    const char *producer; /* The compiler of its unit, and perhaps the options. */
};

typedef VEC(struct dwarf_array) dwarf_arrays;

/* Visits the variables whose names are wanted. One that is no array has a row size of 0. The file is not
 * changed. */
void dwarf_query_arrays(const struct elf *elf, bool (*is_wanted)(void *context, const char *name),
                        void (*visit)(void *context, const struct dwarf_array *array), void *context);

#endif
