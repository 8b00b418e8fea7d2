/* Searches a program that is too large for memory a step at a time. Its findings have no details from the
 * debug data. */
#ifndef RBCC_AUDIT_HUGE_H
#define RBCC_AUDIT_HUGE_H

#include "audit/scan.h"
#include "formats/elf/elf.h"

/* As scan_find, for bytes that are mapped from a file and were never written to. */
void huge_find(struct scan *scan, struct span mapped, const struct finding *model, findings *found,
               offsets *marks);
/* Searches what a compressed section expands to. */
void huge_find_in_packed(struct scan *scan, const struct elf *elf, const struct section *section,
                         const struct finding *model, findings *found);

#endif
