/* Carries out the plan for a call of a compiler. */
#ifndef RBCC_COMPILE_H
#define RBCC_COMPILE_H

#include "wrappers/tool.h"

/* Does not return if one command is all there is to do. `product` is NULL, except for a step of a larger
 * command: then it is the name that the compiler would have given the step's object. */
bool compile_run(const struct tool *tool, const char *product, int *status);

#endif
