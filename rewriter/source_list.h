/* The source files that debug data names, for a package of sources. */
#ifndef RBCC_SOURCE_LIST_H
#define RBCC_SOURCE_LIST_H

#include "common/project/map.h"

/* Appends to the file `list` the sources that lie in a root, each relative to it and ended by a NUL. */
bool source_list_write(const char *list, const strings *files, const map *rules);

#endif
