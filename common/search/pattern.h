/* PCRE2 patterns over bytes. One may be used from several threads, and lasts as long as the process. */
#ifndef RBCC_PATTERN_H
#define RBCC_PATTERN_H

#include "common/base/text.h"

struct pattern;

typedef VEC(const struct pattern *) patterns;

const struct pattern *pattern_new(const char *source);
/* Reads one pattern from each line. Blank lines, and lines that start with #, are skipped. */
bool pattern_read_file(const char *path, patterns *list);

enum match { MATCH_ERROR = -1, MATCH_NONE, MATCH_FOUND };

/* The first match at or after `offset`. */
enum match pattern_find(const struct pattern *pattern, struct span bytes, size_t offset, struct span *found);
const char *pattern_source(const struct pattern *pattern);
bool pattern_matches(const struct pattern *pattern, const char *text);

#endif
