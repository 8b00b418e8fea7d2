/* A mount needs a directory to stand on. Where there is none, an empty one is made, and is removed when the
 * last build that uses it has ended. */
#ifndef RBCC_MACHINE_MOUNT_POINT_H
#define RBCC_MACHINE_MOUNT_POINT_H

#include "common/base/text.h"

struct mount_point {
    const char *path;
    int lock;
};

/* The temporary ones that a build uses, outermost first. */
typedef VEC(struct mount_point) mount_points;

enum mount_point_state {
    MOUNT_POINT_READY,
    MOUNT_POINT_FORBIDDEN, /* Its parent takes no new entry from this user. */
    MOUNT_POINT_FAILED,
};

/* Makes sure of the directory and of those above it. */
enum mount_point_state mount_points_hold(mount_points *held, const char *path);
void mount_points_release(const mount_points *held);
bool mount_point_is_temporary(const char *path);

#endif
