/* Data that follows an ELF file, as in a program that unpacks itself, moves when the file changes its size.
 */
#ifndef RBCC_REWRITER_APPENDED_H
#define RBCC_REWRITER_APPENDED_H

#include "rewriter/image.h"

/* After the image has its new `contents`: mends the offsets in a zip file that count from the program's
 * start. */
bool appended_follow(const struct image *image);

#endif
