/* The symbols whose names hold a path, or a hash of one. */
#ifndef RBCC_SYMBOLS_H
#define RBCC_SYMBOLS_H

#include "rewriter/image.h"

/* Call it after the debug sections are edited. */
bool symbols_rewrite(struct image *image, const map *rules, const map *embedded, struct dwarf_editor editor);

#endif
