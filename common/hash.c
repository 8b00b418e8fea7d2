#include "common/hash.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(struct span bytes)
{
    return XXH3_64bits(bytes.data, bytes.size);
}

const char *hash_name(struct span bytes)
{
    return text_format("%016" PRIx64, hash_bytes(bytes));
}
