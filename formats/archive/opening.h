/* Chooses the reader that opens a container for the walker. */
#ifndef RBCC_OPENING_H
#define RBCC_OPENING_H

#include "formats/archive/walker.h"

/* False for a format that holds no members, such as a program, or that cannot be opened. */
bool walker_can_open(const struct format *format);
/* Leaves the stream at whatever follows the container, or at its end if nothing more can be read. */
void walker_open(struct walker *walker, struct stream *stream, const struct format *format);

#endif
