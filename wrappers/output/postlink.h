/* Has rbpath clean the debug data and symbols of files that a tool has just written. Any driver can call it.
 */
#ifndef RBCC_POSTLINK_H
#define RBCC_POSTLINK_H

#include "common/project/map.h"
#include "wrappers/output/shortfall.h"

struct postlink {
    map rules;
    bool keeps_build_id;
    bool renews_split_ids;  /* The IDs are renewed even where no root is found. */
    bool trusts_compressed; /* The tool mapped its compressed sections, so they need no look. */
};

/* Starts nothing if no file holds a root. On failure the tool's output stays, and a shortfall says why. */
void postlink_clean(const struct postlink *pass, const strings *files, struct shortfalls *shortfalls);

#endif
