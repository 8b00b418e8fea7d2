/* Explains why two files, trees or packages differ. */
#ifndef RBCC_VERIFY_DIFF_H
#define RBCC_VERIFY_DIFF_H

#include "common/os/parallel.h"

/* Without roots, they are worked out as the audit does. Prints its own errors. */
enum outcome diff_paths(const char *const paths[2], const strings *roots, bool json);

/* Says only how the bytes of two files differ. */
void diff_contents(const char *const paths[2]);

#endif
