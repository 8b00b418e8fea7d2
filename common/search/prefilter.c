#include "common/search/prefilter.h"

#include <ctype.h>

/* The last one reaches the second character of UTF-32. */
static const size_t places[PREFILTER_BYTES] = {0, 1, 2, 4};

static void admit(struct prefilter *filter, size_t place, int byte, unsigned id, unsigned group)
{
    filter->ids[place][byte] |= (uint64_t)1 << id;
    filter->groups_by_low[place][byte & 15] |= (uint8_t)(1 << group);
    filter->groups_by_high[place][byte >> 4] |= (uint8_t)(1 << group);
}

void prefilter_add(struct prefilter *filter, unsigned id, unsigned group, struct span text, bool any_case)
{
    for (size_t i = 0; i < PREFILTER_BYTES; i++) {
        if (places[i] >= text.size) {
            for (int byte = 0; byte < 256; byte++)
                admit(filter, i, byte, id, group);
            continue;
        }
        int wanted = (uint8_t)text.data[places[i]];
        admit(filter, i, wanted, id, group);
        if (any_case && isalpha(wanted))
            admit(filter, i, wanted ^ ('a' - 'A'), id, group);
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
#include <cpuid.h>
#include <immintrin.h>

/* __builtin_cpu_supports would ask at every start, and in a virtual machine asking is slow. */
static bool has_avx2(void)
{
    enum { UNKNOWN, ABSENT, PRESENT, SAVES_VECTORS = 6 };
    static _Atomic int answer;
    if (answer != UNKNOWN)
        return answer == PRESENT;
    unsigned a = 0, b = 0, c = 0, d = 0, saved = 0;
    if (__get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    bool is_usable =
        (saved & SAVES_VECTORS) == SAVES_VECTORS && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
    if (is_usable)
        answer = PRESENT;
    else
        answer = ABSENT;
    return is_usable;
}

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
    enum { WORTH_VECTORS = 2048 };
    if (bytes.size >= WORTH_VECTORS && has_avx2())
        at = skip_by_vectors(filter, bytes, at);
#endif
    while (at < bytes.size && !(*ids = ids_at(filter, bytes, at)))
        at++;
    return at;
}
