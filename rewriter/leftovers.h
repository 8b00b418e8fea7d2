/* Names the paths that are still there after a rewrite. */
#ifndef RBCC_LEFTOVERS_H
#define RBCC_LEFTOVERS_H

#include "rewriter/image.h"

void leftovers_in_image(struct image *image, const struct rewrite_options *options, struct report *report);
/* For bytes that are no ELF file, such as an archive's other members. */
void leftovers_in_bytes(const char *name, struct span bytes, const struct rewrite_options *options,
                        struct report *report);
/* For a file's own name, or a link's target. */
void leftovers_in_name(const char *path, const char *what, const char *name,
                       const struct rewrite_options *options, struct report *report);

#endif
