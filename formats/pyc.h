/* The source names in Python's compiled files, from 3.4 to 3.14. */
#ifndef RBCC_PYC_H
#define RBCC_PYC_H

#include "common/base/text.h"

bool pyc_is(struct span bytes);
/* Appends the file with each code object's source name replaced by what `rename` makes of it. A name that
 * the program also uses as a constant stays. */
bool pyc_rename_sources(struct span bytes, const char *(*rename)(const void *context, const char *name),
                        const void *context, struct buffer *out);

#endif
