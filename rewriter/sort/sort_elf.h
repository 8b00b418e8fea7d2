/* Sorts the tables in an ELF file. Rows move with their relocations. */
#ifndef RBCC_SORT_SORT_ELF_H
#define RBCC_SORT_SORT_ELF_H

#include "rewriter/image.h"
#include "rewriter/sort/order.h"

/* Call it before any other edit. On failure the image's memory is spoilt. */
bool sort_elf(struct image *image, const orders *rules, struct sorting *result);

#endif
