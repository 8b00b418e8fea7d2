/* A per-user directory for what may be lost at any time. */
#ifndef RBCC_CACHE_H
#define RBCC_CACHE_H

#include "common/base/text.h"

/* The value stored under a key, or NULL if it is missing or damaged. */
const char *cache_get(const char *key);
/* Failure only costs time, so it is not reported. */
void cache_put(const char *key, const char *value);
/* A writable cache directory, or NULL. */
const char *cache_directory(void);

#endif
