/* The build's `..` is the real parent, so that every write there arrives at once. The root is mounted on an
 * entry of that directory, which must therefore exist: if it does not, an empty one stands there while builds
 * need it. */
#ifndef RBCC_MOUNT_POINT_H
#define RBCC_MOUNT_POINT_H

#include "common/base/text.h"

#include <sys/types.h>

/* Makes sure of the directory. If it is a temporary one, `keeper` is a process that removes it once `pipe` is
 * closed, even by a kill; else 0. */
bool mount_point_hold(const char *path, pid_t *keeper, int *pipe);
void mount_point_release(pid_t keeper, int pipe);

#endif
