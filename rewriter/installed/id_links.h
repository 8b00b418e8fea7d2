/* A debugger finds a file through a symbolic link in .build-id, which is named after its build ID. */
#ifndef RBCC_INSTALLED_ID_LINKS_H
#define RBCC_INSTALLED_ID_LINKS_H

#include "common/base/text.h"

/* Both are in hexadecimal digits. */
struct id_change {
    const char *old, *new;
};

typedef VEC(struct id_change) id_changes;

/* Renames those of the links that are named after an old ID, and mends those that lead to such a name. */
bool id_links_follow(id_changes *changes, const strings *links);

#endif
