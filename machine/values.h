/* What a pinned build sees. Releases are rebuilt years later, so none of these ever changes. */
#ifndef RBCC_MACHINE_VALUES_H
#define RBCC_MACHINE_VALUES_H

#define PINNED_USER "builder"
#define PINNED_HOME "/home/builder"
#define PINNED_HOST "build"
#define PINNED_DOMAIN "(none)"
#define PINNED_RELEASE "5.10.0"
#define PINNED_VERSION "#1 SMP"

/* The number of the user and of the group. */
enum { PINNED_ID = 1000 };

#endif
