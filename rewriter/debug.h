/* Maps the paths in everything that a program does not load. */
#ifndef RBCC_DEBUG_H
#define RBCC_DEBUG_H

#include "rewriter/image.h"

/* On failure, `culprit` is the image at fault. */
bool debug_rewrite(images *group, const struct rewrite_options *options, struct image **culprit);

#endif
