/* xxHash, compiled in so that rbcc need not load another library. */
#ifndef RBCC_HASH_H
#define RBCC_HASH_H

#include "common/text.h"

uint64_t hash_bytes(struct span bytes);
/* Sixteen hexadecimal digits. */
const char *hash_name(struct span bytes);

#endif
