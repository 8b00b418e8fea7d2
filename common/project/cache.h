/* A per-user directory for what may be lost at any time. */
#ifndef RBCC_CACHE_H
#define RBCC_CACHE_H

#include "common/base/text.h"

/* The value stored under a key, or NULL if it is missing or damaged. */
const char *cache_get(const char *key);
/* Failure only costs time, so it is not reported. */
void cache_put(const char *key, const char *value);
/* A writable cache directory that is not inside `avoid`, which may be NULL; or NULL. */
const char *cache_directory(const char *avoid);

/* The directories of links that `rbpath run` makes are named so, with sixteen hexadecimal digits. */
#define CACHE_LINKS "/links-"
/* The length of the part of `text` from `mark`, where it has CACHE_LINKS, to the end of such a name; or 0. */
size_t cache_links_at(struct span text, const char *mark);
bool cache_is_links(const char *directory);

#endif
