/* A shape is a look that build paths have. It finds them in files that someone else built, whose roots are
 * not known. */
#ifndef RBCC_SHAPES_H
#define RBCC_SHAPES_H

#include "audit/finding.h"

/* The directories that builds tend to be under. */
strings shapes_directories(void);
bool shapes_is_directory(const char *root);
/* For a hit under one of them: false if it is more likely an example, a template or a run-time location. */
bool shapes_accept(const struct finding *finding, const char *file);
/* For a DW_AT_comp_dir: false for what is already mapped, or belongs to the system. */
bool shapes_is_build_directory(const char *directory);

#endif
