/* Paths in what a program loads. Code depends on their length, so they can be hidden but never shortened. */
#ifndef RBCC_LOADED_H
#define RBCC_LOADED_H

#include "rewriter/image.h"

/* Overwrites each root with its replacement, padded with slashes. */
void loaded_hide(struct image *image, const map *rules);

#endif
