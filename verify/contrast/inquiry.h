/* An inquiry is the search for the contrasts of two files. Each kind of file has its own way to look. */
#ifndef RBCC_CONTRAST_INQUIRY_H
#define RBCC_CONTRAST_INQUIRY_H

#include "verify/contrast/sides.h"

struct inquiry {
    const struct sides *sides;
    size_t *reasons; /* How many were found, the repeated ones too. */
    const char *member;
    bool leaks;
    int depth;
    contrasts *out;
};

/* Keeps the first contrast of each reason, and only a few in all. */
void inquiry_add(const struct inquiry *inquiry, struct contrast contrast);
void inquiry_compare_numbers(const struct inquiry *inquiry, const struct reason *reason, uint64_t one,
                             uint64_t two);
/* Looks for a date in the header of gzip or of an image. */
void inquiry_compare_headers(const struct inquiry *inquiry, const struct span bytes[2]);
struct contrast inquiry_first_difference(const char *section, const struct span bytes[2]);

#endif
