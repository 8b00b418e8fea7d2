/* The files that go with each source of a call that trains or uses a profile. */
#ifndef RBCC_PROFILED_H
#define RBCC_PROFILED_H

#include "wrappers/cc/args/call.h"

struct profiled {
    const char *source;
    const char *stem; /* gcc puts .gcno or .gcda after it. */
};

typedef VEC(struct profiled) profiled_sources;

profiled_sources profiled_find(const struct call *call);
/* Gives the compiler's name and version, such as "clang 14.0.6". */
const char *profiled_clang(const struct call *call);
/* The file from which gcc by itself would read the counts of a source. */
const char *profiled_counts(const struct call *call, const struct profiled *source);

#endif
