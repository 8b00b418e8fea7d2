/* rbcc as CMake's launcher. CMake puts it before every compile and link command, whatever program that
 * starts. */
#ifndef RBCC_LAUNCH_H
#define RBCC_LAUNCH_H

#include "wrappers/tool/role.h"

#define LAUNCH_NAME "rbcc-launch"

/* The path of a link to rbcc under that name, or NULL. */
const char *launch_link(const char *root);
/* For `rbpath run`: a CMake that is called by its full path, and so is not wrapped, reads these variables. */
bool launch_export(const char *root);
/* The changes to the environment that take them away again. */
strings launch_unexport(void);
/* Turns the launcher's words into those of a wrapper. If they start no compiler, it becomes their program,
 * and returns only on failure. */
bool launch_resolve(const struct role *roles, strings *words);

#endif
