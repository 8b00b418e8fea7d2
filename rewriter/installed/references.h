/* Files that name other files: symbolic links and thin archives. */
#ifndef RBCC_INSTALLED_REFERENCES_H
#define RBCC_INSTALLED_REFERENCES_H

#include "common/os/replace.h"
#include "rewriter/options.h"

/* A target for the link that leads to the same file once installed, and names no root; or else the old one.
 */
const char *references_link_target(const char *link, const char *target, const map *rules);
/* The bytes are spoilt. `out` stays empty if nothing changes. */
bool references_edit_thin_archive(const char *path, struct span bytes, const struct rewrite_options *options,
                                  pieces *out);

#endif
