/* The lines of `rbpath explain`. */
#ifndef RBCC_EXPLAIN_H
#define RBCC_EXPLAIN_H

#include "common/os/process.h"
#include "common/project/roots.h"
#include "wrappers/tool/alias.h"

void explain_row(const char *label, const char *text);
/* The root, the settings file, and `rules`, strongest first. */
void explain_roots(const struct roots *roots, const map *rules);
void explain_command(const struct command *command, const aliases *list);

#endif
