/* The programs that the supervisor exchanges for rbcc, and what rbcc then does in their place. */
#ifndef RBCC_WRAPPERS_PINNED_PROGRAMS_H
#define RBCC_WRAPPERS_PINNED_PROGRAMS_H

#include "wrappers/tool/role.h"

/* The bits of enum program_kind for a program of that name. */
uint32_t programs_kind(const struct role *roles, const char *name);
/* Stands in for any program but a compiler. It gives the real program's wait status, or does not return. */
bool programs_run(const strings *words, int *status);

#endif
