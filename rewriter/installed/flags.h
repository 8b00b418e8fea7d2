/* Removes a flag that names the build tree from a line of a script, a makefile or the like. */
#ifndef RBCC_INSTALLED_FLAGS_H
#define RBCC_INSTALLED_FLAGS_H

#include "common/project/map.h"

/* A line under edit, which stands at a path that `rule` matches. */
struct line_edit {
    struct buffer done;
    struct span rest;
    const struct rule *rule;
};

/* Takes the flag's name off the end of `done` and its value off the start of `rest`. False, with neither
 * changed, if the path is in no such flag, or if it is not clear where the flag ends. */
bool flags_remove(struct line_edit *edit);
/* Removes an item from a list that has this separator. */
bool flags_remove_item(struct line_edit *edit, char separator);
/* The size of the unquoted path at the start of `rest`. */
size_t flags_path_size(const struct line_edit *edit);

#endif
