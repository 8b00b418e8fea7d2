/* A release's file is an in-toto Statement with SLSA provenance, which docs/record.md describes. */
#ifndef RBCC_RELEASE_STATEMENT_H
#define RBCC_RELEASE_STATEMENT_H

#include "release/release.h"

#define STATEMENT_TYPE "https://in-toto.io/Statement/v1"
#define STATEMENT_PREDICATE "https://slsa.dev/provenance/v1"
#define STATEMENT_BUILD_TYPE "urn:rbcc:release-record:"

/* The names of enum tool_use. */
extern const char *const statement_uses[USES];

const char *statement_text(const struct release *release);
/* The file comes from a stranger. Each name in it stays inside the tree or the tools' root, or it is refused.
 */
bool statement_read(const char *path, struct release *release);

#endif
