/* xxHash, compiled in so that rbcc need not load another library. */
#ifndef RBCC_HASH_H
#define RBCC_HASH_H

#include "common/base/text.h"

uint64_t hash_bytes(struct span bytes);
/* Sixteen hexadecimal digits. */
const char *hash_name(struct span bytes);

struct digest {
    uint8_t bytes[16];
};

/* Hashes the parts as if they were joined. */
struct digest hash_parts(const struct span *parts, size_t count);
/* Fills an identifier of any length from a digest. */
void hash_spread(struct digest digest, uint8_t *out, size_t size);

#endif
