/* Changes the strings in a file's DWARF, and keeps every offset right.
 *
 * String tables are rebuilt in order of first use, without duplicates or shared tails, so the result does not
 * depend on how the old strings sorted. Inline strings change length, and whatever points past them is moved.
 */
#ifndef RBCC_DWARF_DWARF_H
#define RBCC_DWARF_DWARF_H

#include "formats/dwarf/editor.h"

struct dwarf;

/* Loads the debug sections. NULL on failure. */
struct dwarf *dwarf_open(struct elf *elf);
/* True for the sections that hold text. */
bool dwarf_section_has_text(const struct section *section);
/* Reads only each unit's first entry. */
bool dwarf_split_ids(struct dwarf *dwarf, split_ids *ids);

/* The steps of an edit. Where files share a dwz file, each step is done for all before the next, that file
 * first. */
bool dwarf_edit_strings(struct dwarf *dwarf, struct dwarf_editor editor, struct dwarf *shared);
bool dwarf_move_offsets(struct dwarf *dwarf);
bool dwarf_finish(struct dwarf *dwarf);

/* True once a string has changed. */
bool dwarf_changed(const struct dwarf *dwarf);
/* For a dwz file: true if it holds strings that none of the edited files use. */
bool dwarf_has_unused_strings(const struct dwarf *dwarf);
/* After a .dwp file's units got new identifiers, which `renamed` gives for the old ones. */
bool dwarf_reindex_package(struct dwarf *dwarf, const struct table *renamed);

#endif
