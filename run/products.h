/* The products of a build are the programs and libraries that it made. */
#ifndef RBCC_RUN_PRODUCTS_H
#define RBCC_RUN_PRODUCTS_H

#include "common/base/text.h"

#include <time.h>

/* Those in these directories that were written at `start` or later, sorted. Objects and packages count
 * only where there is no program, which holds the same. */
strings products_find(const strings *directories, struct timespec start);

#endif
