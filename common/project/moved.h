/* When a build runs in a tree that was moved or copied, its command and its variables must name the new
 * place. */
#ifndef RBCC_PROJECT_MOVED_H
#define RBCC_PROJECT_MOVED_H

#include "common/project/map.h"

strings moved_words(const map *moved, const strings *words);
/* NAME=VALUE for each variable of this process that names a moved directory. */
strings moved_variables(const map *moved);

#endif
