#include "common/prefilter.h"

#include <ctype.h>

/* The last one reaches the second character of UTF-32. */
static const size_t places[PREFILTER_BYTES] = {0, 1, 2, 4};

void prefilter_add(struct prefilter *filter, unsigned id, unsigned group, struct span text, bool any_case)
{
    for (size_t i = 0; i < PREFILTER_BYTES; i++) {
        int wanted = places[i] < text.size ? (uint8_t)text.data[places[i]] : -1;
        for (int byte = 0; byte < 256; byte++) {
            if (wanted >= 0 && byte != wanted &&
                !(any_case && isalpha(wanted) && (byte ^ wanted) == 'a' - 'A'))
                continue;
            filter->ids[i][byte] |= (uint64_t)1 << id;
            filter->groups_by_low[i][byte & 15] |= (uint8_t)(1 << group);
            filter->groups_by_high[i][byte >> 4] |= (uint8_t)(1 << group);
        }
    }
}

static inline uint64_t ids_at(const struct prefilter *filter, struct span bytes, size_t at)
{
    uint64_t ids = UINT64_MAX;
    for (size_t i = 0; ids && i < PREFILTER_BYTES && at + places[i] < bytes.size; i++)
        ids &= filter->ids[i][(uint8_t)bytes.data[at + places[i]]];
    return ids;
}

#ifdef __x86_64__
#include <immintrin.h>

/* A shuffle looks 32 half bytes up at once. It stops at a place, or near the end. */
__attribute__((target("avx2"))) static size_t skip_by_vectors(const struct prefilter *filter,
                                                              struct span bytes, size_t at)
{
    enum { LANES = 32, READ_AHEAD = 1024 };
    const __m256i half = _mm256_set1_epi8(15);
    __m256i low[PREFILTER_BYTES], high[PREFILTER_BYTES];
    for (size_t i = 0; i < PREFILTER_BYTES; i++) {
        low[i] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)filter->groups_by_low[i]));
        high[i] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)filter->groups_by_high[i]));
    }
#define GROUPS(i, loaded)                                                                                    \
    (_mm256_shuffle_epi8(low[i], (loaded)&half) &                                                            \
     _mm256_shuffle_epi8(high[i], _mm256_srli_epi16(loaded, 4) & half))
#define GROUPS_AT(i) GROUPS(i, _mm256_loadu_si256((const void *)(bytes.data + at + places[i])))
    for (; at + LANES + places[PREFILTER_BYTES - 1] <= bytes.size; at += LANES) {
        __builtin_prefetch(bytes.data + at + READ_AHEAD);
        __m256i groups = GROUPS_AT(0) & GROUPS_AT(1) & GROUPS_AT(2) & GROUPS_AT(3);
        uint32_t lanes = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(groups, _mm256_setzero_si256()));
        for (; lanes; lanes &= lanes - 1)
            if (ids_at(filter, bytes, at + (size_t)__builtin_ctz(lanes)))
                return at + (size_t)__builtin_ctz(lanes);
    }
    return at;
}
#endif

size_t prefilter_next(const struct prefilter *filter, struct span bytes, size_t at, uint64_t *ids)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        at = skip_by_vectors(filter, bytes, at);
#endif
    while (at < bytes.size && !(*ids = ids_at(filter, bytes, at)))
        at++;
    return at;
}
