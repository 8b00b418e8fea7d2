#include "verify/blame.h"

#include <stdio.h>
#include <unistd.h>

struct inquiry {
    struct rebuilder *rebuilder;
    const struct rebuild *first;
    struct comparison *comparison;
};

/* A flag for each difference: whether it is a suspect, and shows with only these variations. */
static bool *try_with(const struct inquiry *inquiry, aspect_set varied, const bool *suspects)
{
    size_t count = inquiry->comparison->differences.count;
    bool *shows = pool_alloc(count, sizeof *shows);
    struct rebuild build;
    strings names = aspects_names(varied);
    if (process_interrupted())
        return shows;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "building again, varying %s\n", varied ? strings_join(&names, ", ") : "nothing");
    if (rebuild_run(inquiry->rebuilder, inquiry->first, varied, &build))
        for (size_t i = 0; i < count; i++)
            shows[i] = suspects[i] &&
                       !compare_is_same(inquiry->first, &build, inquiry->comparison->differences.at[i].name);
    rebuild_remove(&build);
    return shows;
}

static aspect_set first_half(aspect_set set)
{
    aspect_set rest = set;
    for (int left = __builtin_popcount(set) / 2; left; left--)
        rest &= rest - 1;
    return set & ~rest;
}

/* The suspects differ under `varied`. One that differs under neither half needs some of each. */
static void narrow(const struct inquiry *inquiry, aspect_set varied, const bool *suspects)
{
    size_t count = inquiry->comparison->differences.count;
    aspect_set half = first_half(varied);
    const bool *shows[2] = {NULL, NULL};
    if (!memchr(suspects, true, count))
        return;
    if (half) {
        shows[0] = try_with(inquiry, half, suspects);
        shows[1] = try_with(inquiry, varied & ~half, suspects);
        narrow(inquiry, half, shows[0]);
        narrow(inquiry, varied & ~half, shows[1]);
    }
    for (size_t i = 0; i < count; i++) {
        struct difference *difference = &inquiry->comparison->differences.at[i];
        if (suspects[i] && !half)
            difference->guilty |= varied;
        else if (suspects[i] && !shows[0][i] && !shows[1][i])
            difference->guilty_together = varied;
    }
}

void blame_variations(struct rebuilder *rebuilder, const struct rebuild builds[2],
                      struct comparison *comparison)
{
    struct inquiry inquiry = {rebuilder, &builds[0], comparison};
    size_t count = comparison->differences.count;
    bool *suspects = memset(pool_alloc(count, sizeof *suspects), true, count);
    const bool *unsteady = try_with(&inquiry, 0, suspects);
    for (size_t i = 0; i < count; i++) {
        comparison->differences.at[i].is_unsteady = unsteady[i];
        suspects[i] = !unsteady[i];
    }
    narrow(&inquiry, builds[1].varied, suspects);
}
