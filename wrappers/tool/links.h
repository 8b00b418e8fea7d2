/* Directories of links to rbcc under the real tools' names, for `rbpath run`. A build system may record such
 * a link, so a directory's name depends only on what is in it, and it stays for later runs. */
#ifndef RBCC_LINKS_H
#define RBCC_LINKS_H

#include "wrappers/tool/role.h"

/* A directory, outside `root`, with a link for each compiler and generator on PATH; or NULL. */
const char *links_for_path(const struct role *roles, const char *root);
/* Reroutes a command such as "/opt/x/bin/gcc -m32", which PATH cannot reach. Returns it, changed or not; or
 * NULL. */
const char *links_for_command(const struct role *roles, const char *root, const char *command);

#endif
