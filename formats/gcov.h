/* gcc's notes (.gcno) and counts (.gcda), from gcc 7 to 15, in either byte order. */
#ifndef RBCC_GCOV_H
#define RBCC_GCOV_H

#include "common/base/text.h"

enum { GCOV_OLDEST = 7, GCOV_NEWEST = 16 };

typedef VEC(uint64_t) numbers;

struct gcov_counters {
    unsigned kind;
    numbers values;
};

struct gcov_function {
    uint32_t ident, line_checksum, graph_checksum;
    const char *name, *file; /* Only a notes file has these. */
    uint32_t line;
    VEC(struct gcov_counters) counters; /* Only a file of counts has these. */
};

struct gcov {
    uint32_t version, stamp, checksum;
    unsigned major, minor;
    const char *
        directory; /* The compile's directory. Only a notes file has it, since gcc 9; otherwise it is NULL. */
    strings files; /* The sources that have code. Only a notes file has them. */
    VEC(numbers) summaries; /* The summaries, in 32-bit words. Only a file of counts has them. */
    VEC(struct gcov_function) functions;
};

bool gcov_is_counts(struct span bytes);
/* Names point into `bytes`. */
bool gcov_read_notes(struct span bytes, struct gcov *notes);
/* Gives notes in which each source has the name that `rename` returns for it. */
typedef const char *gcov_renamer(const void *context, const char *name);
bool gcov_rename_sources(struct span bytes, gcov_renamer *rename, const void *context, struct buffer *out);
bool gcov_read_counts(struct span bytes, struct gcov *counts);
struct span gcov_write_counts(const struct gcov *counts);
/* The identifier of a function that is not static, which depends on its name alone. */
uint32_t gcov_public_ident(const char *name);

#endif
