/* `rbpath run --record`: builds a release, proves that its tools are enough, and writes the record. */
#ifndef RBCC_RELEASE_PUBLISH_H
#define RBCC_RELEASE_PUBLISH_H

#include "run/state.h"

/* `tools` may be NULL. Gives a wait status, as run_build does. */
int publish_release(struct run_request *request, const char *record, const char *tools);

#endif
