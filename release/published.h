/* A record is published, so the command and the variables in it must hold nothing of the builder's: no
 * directory and no secret. */
#ifndef RBCC_RELEASE_PUBLISHED_H
#define RBCC_RELEASE_PUBLISHED_H

#include "common/project/roots.h"

/* In a variable, this stands for the source root, which the build may name from any directory. */
#define PUBLISHED_ROOT "$ROOT"

strings published_command(const struct roots *roots, const strings *command);
/* The variables of this process that are on the allow-list, as NAME=VALUE. */
strings published_variables(const struct roots *roots);
/* A record's variables, for the inside of the tools' root. Any that is not on the list is dropped. */
strings published_for_root(const strings *variables, const char *root);

#endif
