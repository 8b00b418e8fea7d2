#include "common/base/hash.h"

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

static struct digest digest_of(XXH128_hash_t hash)
{
    XXH128_canonical_t canonical;
    struct digest digest;
    XXH128_canonicalFromHash(&canonical, hash);
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}

struct digest hash_parts(const struct span *parts, size_t count)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < count; i++)
        XXH3_128bits_update(&state, parts[i].data, parts[i].size);
    return digest_of(XXH3_128bits_digest(&state));
}

void hash_spread(struct digest digest, uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (i % sizeof digest.bytes == 0)
            digest = digest_of(XXH3_128bits(digest.bytes, sizeof digest.bytes));
        out[i] = digest.bytes[i % sizeof digest.bytes];
    }
}
