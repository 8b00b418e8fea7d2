/* Tells which of some files a tool wrote, by their state before and after. */
#ifndef RBCC_WITNESS_H
#define RBCC_WITNESS_H

#include "common/text.h"

struct witness;

struct witness *witness_new(const strings *paths);
strings witness_changed(const struct witness *witness);
/* True for a regular file, unless its name is a stream's, such as /dev/stdout. */
bool witness_can_see(const char *path);

#endif
