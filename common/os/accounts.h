/* The lines of /etc/passwd or /etc/group. They are read directly, since a static program has no name service.
 */
#ifndef RBCC_COMMON_OS_ACCOUNTS_H
#define RBCC_COMMON_OS_ACCOUNTS_H

#include "common/base/text.h"

struct account {
    const char *line, *name;
    uint64_t number; /* UINT64_MAX if the line has none. */
};

typedef VEC(struct account) accounts;

/* Empty if the file cannot be read. */
accounts accounts_read(const char *path);

#endif
