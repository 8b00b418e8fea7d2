/* Data that follows an ELF file, as in a program that unpacks itself, moves when the file changes its size.
 */
#ifndef RBCC_REWRITER_APPENDED_H
#define RBCC_REWRITER_APPENDED_H

#include "rewriter/image.h"

/* After the image has its new `contents`: mends the offsets in a zip file that count from the program's
 * start. */
bool appended_follow(const struct image *image);

/* True if data follows the program that may be found by its offset. Only a zip file is known to be movable.
 */
bool appended_must_stay(const struct image *image);

#endif
