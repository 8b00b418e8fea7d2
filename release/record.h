/* Gathers what a record says of a run. */
#ifndef RBCC_RELEASE_RECORD_H
#define RBCC_RELEASE_RECORD_H

#include "release/release.h"
#include "run/state.h"

/* Call this before run_prepare, which changes the variables. */
void record_begin(struct release *release, const struct run *run);
/* After it, and before the build, which may change the tree. */
bool record_source(struct release *release, const struct run *run);
/* Call this after the build. `others` receives the files that it read and that no record may name. */
bool record_tools(struct release *release, const struct run *run, const struct toolset *known,
                  strings *others);
bool record_artifacts(struct release *release, const struct run *run);

#endif
