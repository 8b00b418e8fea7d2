/* Questions about DWARF, answered by libdwarf. This is the only file that knows its two interfaces. */
#ifndef RBCC_DWARF_QUERY_H
#define RBCC_DWARF_QUERY_H

#include "formats/elf.h"

struct dwarf_string {
    const char *unit, *attribute;
    const char *text; /* Points into the data of the section that holds it. */
};

/* Returns false to stop. */
typedef bool dwarf_string_visitor(void *context, const struct dwarf_string *string);

/* Visits the string attributes of each unit's first entry, or with `deep` of every entry, as far as they can
 * be read. In an object, this applies the debug relocations in memory. */
void dwarf_query_strings(struct elf *elf, bool deep, dwarf_string_visitor *visit, void *context);

#endif
