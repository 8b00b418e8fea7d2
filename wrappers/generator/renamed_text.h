/* Maps the names that a generator was given in a text that it wrote. */
#ifndef RBCC_RENAMED_TEXT_H
#define RBCC_RENAMED_TEXT_H

#include "wrappers/generator/renamer_row.h"
#include "wrappers/tool/alias.h"

struct renaming {
    const struct renamer *tool;
    const map *rules;
    bool has_real_names;
    aliases names;      /* For a tool that sees real names, each root stands for itself. */
    struct span inputs; /* For such a tool: what its inputs say, which must stay as it is. */
};

struct span renamed_text_map(const struct renaming *renaming, struct span text);

#endif
