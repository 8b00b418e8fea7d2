/* Sets up the environment in which `rbpath run` starts a build. */
#ifndef RBCC_RUN_ENVIRONMENT_H
#define RBCC_RUN_ENVIRONMENT_H

#include "common/project/roots.h"
#include "wrappers/tool/role.h"

/* Exports the map and puts the links on PATH. Tools that `words` or variables name by their paths are
 * rerouted, unless `keeps_words` says that the supervisor will catch them. */
bool environment_prepare(const struct role *roles, const struct roots *roots, bool keeps_words,
                         strings *words);
/* Takes the rules that an outer run guessed out of the map, and leaves those that the user gave. */
void environment_forget_guesses(void);

#endif
