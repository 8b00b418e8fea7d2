/* Compares the lines of two texts, or the strings in two pieces of binary data. */
#ifndef RBCC_CONTRAST_WORDS_H
#define RBCC_CONTRAST_WORDS_H

#include "verify/contrast/inquiry.h"

/* False if nothing more telling than "other bytes" can be said. `section` is NULL for a whole file. */
bool words_compare(const struct inquiry *inquiry, const char *section, const struct span bytes[2]);

#endif
