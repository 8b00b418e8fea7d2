/* Walks DWARF with libdwarf. This is the only file that knows its two interfaces. */
#ifndef RBCC_DWARF_WALK_H
#define RBCC_DWARF_WALK_H

#include "formats/elf/elf.h"

#include <dwarf.h>
#include <libdwarf.h>

struct dwarf_walk;

/* Returns false to stop. */
typedef bool dwarf_entry_visitor(const struct dwarf_walk *walk, Dwarf_Die entry);

struct dwarf_walk {
    Dwarf_Debug debug;
    const char *unit;
    dwarf_entry_visitor *visit;
    void *context;
    Dwarf_Off reached;
};

/* The first two visit only each unit's first entry. */
enum dwarf_reach { REACH_UNITS, REACH_LINE_TABLES, REACH_ALL_ENTRIES };

/* Visits entries as far as they can be read. In an object, this applies the debug relocations in memory. */
void dwarf_walk(struct elf *elf, enum dwarf_reach reach, dwarf_entry_visitor *visit, void *context);
/* Takes the result of a call to libdwarf, and frees its error. */
bool dwarf_walk_succeeded(const struct dwarf_walk *walk, int result, Dwarf_Error *error);

#endif
