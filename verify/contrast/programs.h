/* Compares two programs, libraries or objects, section by section. */
#ifndef RBCC_CONTRAST_PROGRAMS_H
#define RBCC_CONTRAST_PROGRAMS_H

#include "verify/contrast/inquiry.h"

/* False if they are something else. */
bool programs_compare(const struct inquiry *inquiry, const struct span bytes[2]);

#endif
