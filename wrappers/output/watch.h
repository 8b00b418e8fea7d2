/* A watch tells which of some files a tool wrote, by their state before and after. */
#ifndef RBCC_WATCH_H
#define RBCC_WATCH_H

#include "common/base/text.h"

struct watch;

struct watch *watch_start(const strings *paths);
strings watch_written(const struct watch *watch);
/* True for a regular file, unless its name is a stream's, such as /dev/stdout. */
bool watch_can_see(const char *path);

#endif
