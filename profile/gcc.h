/* Between gcc's files, which know functions by numbers that depend on paths, and a recording. */
#ifndef RBCC_GCC_H
#define RBCC_GCC_H

#include "profile/sources.h"

typedef VEC(numbers) idents; /* The idents of the functions of each object in a recording. */

bool gcc_read(const char *path, bool (*read)(struct span, struct gcov *), struct gcov *file);
const char *gcc_compiler(const struct gcov *file);
/* Adds the functions of the notes, without counters, and the project's files that they come from. */
bool gcc_describe(const struct gcov *notes, const struct roots *roots, const char *directory,
                  struct object *object);
/* Adds the counts. `notes` are in the order of the object's functions; without any, functions are numbered.
 */
bool gcc_take_counts(const struct gcov *counts, const struct gcov *notes, struct object *object,
                     numbers *known);
/* Gives the targets of indirect calls their names. */
bool gcc_name_targets(struct recording *recording, const idents *known, unsigned major);
/* The counts file for the compile that wrote `notes`. */
bool gcc_make_counts(const struct object *object, const struct gcov *notes, struct span *counts);
/* A function that other LTO objects know by a number which it no longer has; or NULL. */
const char *gcc_renumbered(const struct object *object, const struct gcov *notes);

#endif
