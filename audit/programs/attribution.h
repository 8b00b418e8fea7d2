/* Attribution names the unit, attribute, symbol or macro that holds each path in an ELF file. */
#ifndef RBCC_ATTRIBUTION_H
#define RBCC_ATTRIBUTION_H

#include "audit/finding.h"
#include "formats/elf/elf.h"

struct located {
    struct finding finding;
    const struct section *section; /* NULL between sections. */
};

typedef VEC(struct located) located;

/* `known` are macros that were learnt elsewhere, such as from a build's log. */
void attribution_explain(struct elf *elf, located *found, const defines *known);
/* Appends the -D options in a command line whose value holds the root. */
void attribution_defines_in(const char *command, const char *root, defines *out);

#endif
