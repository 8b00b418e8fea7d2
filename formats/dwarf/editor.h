/* What an edit of DWARF takes from its caller, and what it gives back. */
#ifndef RBCC_DWARF_EDITOR_H
#define RBCC_DWARF_EDITOR_H

#include "common/base/table.h"
#include "formats/elf/elf.h"

struct dwarf_editor {
    /* Returns `text` itself to keep it. */
    const char *(*edit)(const void *context, const char *text);
    const void *context;
};

/* A split unit's identifier, in the unit itself or in the skeleton that stands for it. */
struct split_id {
    uint64_t value;
    uint8_t *place;
    bool is_skeleton;
};

typedef VEC(struct split_id) split_ids;

#endif
