/* CMake links a program with a run path into the build tree, and overwrites that when it installs the
 * program. The room that it took stays, and the build ID has hashed it. So the program is linked with a
 * placeholder of one length for every build, and the real run path is written into that room afterwards. */
#ifndef RBCC_CMAKE_RUN_PATH_H
#define RBCC_CMAKE_RUN_PATH_H

#include "common/base/text.h"

struct run_path;

/* `words` are those of a call of rbcc. NULL unless it links with such a run path. */
struct run_path *run_path_find(const strings *words);
/* Gives the link's wait status. */
bool run_path_link(const struct run_path *found, int *status);

#endif
