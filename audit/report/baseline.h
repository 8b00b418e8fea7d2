/* A baseline is a file that lists the findings which a project has accepted. It holds no build path and no
 * offset. */
#ifndef RBCC_BASELINE_H
#define RBCC_BASELINE_H

#include "audit/options.h"

/* The line that stands for a finding. */
const char *baseline_key(const struct audit_options *options, const char *file, const char *member,
                         const char *kind, const struct finding *finding);
/* Leaves the keys sorted. */
bool baseline_read(const char *path, strings *keys);
bool baseline_write(const char *path, strings *keys);
/* False for a file that holds anything but a baseline. */
bool baseline_may_replace(const char *path);

#endif
