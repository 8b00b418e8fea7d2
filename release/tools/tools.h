/* The tools of a release are the files outside its tree that the build has used, as far as they are known to
 * be public. Nothing else is hashed, named or packed. */
#ifndef RBCC_RELEASE_TOOLS_TOOLS_H
#define RBCC_RELEASE_TOOLS_TOOLS_H

#include "release/release.h"
#include "run/state.h"

/* `known` are those of a record that is being checked, or none. `search_path` is the part of PATH in which
 * the build found anything. `others` receives the files that it read and that are not packed, the home's
 * first. */
bool tools_gather(const struct run *run, const struct toolset *known, struct toolset *tools,
                  const char **search_path, strings *others);
/* Where this machine would have the tool of that name. */
const char *tools_path_here(const char *name);

#endif
