/* The system's package manager knows which package owns a file. */
#ifndef RBCC_RELEASE_TOOLS_PACKAGES_H
#define RBCC_RELEASE_TOOLS_PACKAGES_H

#include "common/base/table.h"
#include "release/release.h"

struct owner {
    const char *package, *version;
    const char *digest; /* Of the file as it was installed, if the manager gives one. */
};

struct owners {
    const char *manager; /* NULL if none is known here. */
    VEC(struct owner) all;
    struct table by_path;
};

struct owners packages_ask(const strings *paths);
/* NULL if no package owns it. */
const struct owner *packages_owner(const struct owners *owners, const char *path);
/* The command that gets the packages of these tools, for the user to run; or NULL. */
const char *packages_fetch_command(const char *manager, const release_files *tools);

#endif
