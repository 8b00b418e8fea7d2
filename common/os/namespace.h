/* A namespace is a view of the machine that one process and its children have to themselves. */
#ifndef RBCC_OS_NAMESPACE_H
#define RBCC_OS_NAMESPACE_H

#include "common/base/text.h"

#include <sched.h>
#include <sys/types.h>

struct identity {
    uid_t user;
    gid_t group;
};

/* The IDs by which the kernel knows this process, whatever fakeroot says. */
struct identity namespace_real_identity(void);
/* Moves this process into new namespaces of these kinds, such as CLONE_NEWNS. If `seen_as` is not NULL, the
 * process then has those IDs; its files still belong to the real ones. A refusal names its cause and its
 * cure. */
bool namespace_enter(int kinds, const struct identity *seen_as);
/* The same for root, who keeps its rights over the files of `owner`. Those show the next higher IDs. */
bool namespace_enter_over(int kinds, struct identity seen_as, struct identity owner);
/* Tries it in another process, with a mount. */
bool namespace_is_available(const struct identity *seen_as);
/* Makes a mount read-only. */
bool namespace_protect(const char *target);
/* Shows `source`, with the mounts below it, at `target`. */
bool namespace_bind(const char *source, const char *target);
/* A name for a file or directory that still leads to it after a mount has covered it; or NULL. */
const char *namespace_hold(const char *path);

#endif
