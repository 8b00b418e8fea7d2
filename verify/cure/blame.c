#include "verify/cure/blame.h"

/* A race may follow a variation once by luck. It is believed only if it does so this many times more. */
enum { CONFIRMATIONS = 2 };

struct inquiry {
    struct rebuilder *rebuilder;
    const struct rebuild *builds;
    struct comparison *comparison;
    size_t count;
};

/* A flag for each difference: whether it is a suspect, and shows with only these variations. NULL if the
 * build fails. */
static bool *try_with(const struct inquiry *inquiry, aspect_set varied, const bool *suspects)
{
    bool *shows = pool_alloc(inquiry->count, sizeof *shows);
    struct rebuild build;
    if (process_interrupted())
        return NULL;
    bool is_built = rebuild_run(inquiry->rebuilder, &inquiry->builds[0], varied, &build);
    for (size_t i = 0; is_built && i < inquiry->count; i++) {
        struct difference *difference = &inquiry->comparison->differences.at[i];
        shows[i] = suspects[i] && !compare_is_same(&inquiry->builds[0], &build, difference->name);
        /* A clock or a random number would not give the same again. */
        if (shows[i] && !varied && compare_is_same(&build, &inquiry->builds[1], difference->name))
            difference->is_chance = true;
    }
    rebuild_remove(&build);
    if (!is_built)
        return NULL;
    return shows;
}

static aspect_set first_half(aspect_set set)
{
    aspect_set rest = set;
    for (int left = __builtin_popcount(set) / 2; left; left--)
        rest &= rest - 1;
    return set & ~rest;
}

static bool has_any(const struct inquiry *inquiry, const bool *flags)
{
    return flags && memchr(flags, true, inquiry->count);
}

static void put_down_to_chance(struct difference *difference)
{
    difference->is_chance = difference->is_unsteady = true;
}

/* The suspects have differed under `varied`. Clears the flag of each that does not do so again. */
static void confirm(const struct inquiry *inquiry, aspect_set varied, bool *suspects)
{
    for (int round = 0; round < CONFIRMATIONS && has_any(inquiry, suspects); round++) {
        const bool *shows = try_with(inquiry, varied, suspects);
        for (size_t i = 0; i < inquiry->count; i++) {
            if (shows && suspects[i] && !shows[i])
                put_down_to_chance(&inquiry->comparison->differences.at[i]);
            suspects[i] = shows && shows[i];
        }
    }
}

/* The suspects differ under `varied`. One that differs under neither half needs some of each. */
static void narrow(const struct inquiry *inquiry, aspect_set varied, const bool *suspects)
{
    aspect_set half = first_half(varied);
    bool *left = memcpy(pool_alloc(inquiry->count, sizeof *left), suspects, inquiry->count);
    const aspect_set halves[] = {half, varied & ~half};
    for (size_t side = 0; half && side < COUNT(halves); side++) {
        const bool *shows = try_with(inquiry, halves[side], suspects);
        for (size_t i = 0; i < inquiry->count; i++)
            left[i] &= shows && !shows[i];
        if (has_any(inquiry, shows))
            narrow(inquiry, halves[side], shows);
    }
    confirm(inquiry, varied, left);
    for (size_t i = 0; i < inquiry->count; i++) {
        struct difference *difference = &inquiry->comparison->differences.at[i];
        if (left[i] && half)
            difference->guilty_together = varied;
        else if (left[i])
            difference->guilty |= varied;
    }
}

/* Builds with nothing varied, and clears the flag of each suspect that differs even so. */
static void control(const struct inquiry *inquiry, bool is_first, bool *suspects)
{
    const bool *shows = try_with(inquiry, 0, suspects);
    for (size_t i = 0; i < inquiry->count; i++) {
        struct difference *difference = &inquiry->comparison->differences.at[i];
        if (shows && shows[i]) {
            difference->is_unsteady = true;
            difference->is_chance |= !is_first;
        }
        suspects[i] &= shows && !shows[i];
    }
}

void blame_variations(struct rebuilder *rebuilder, const struct rebuild builds[2],
                      struct comparison *comparison, const bool *suspects)
{
    struct inquiry inquiry = {rebuilder, builds, comparison, comparison->differences.count};
    bool *steady = memcpy(pool_alloc(inquiry.count, sizeof *steady), suspects, inquiry.count);
    if (has_any(&inquiry, steady))
        control(&inquiry, true, steady);
    if (has_any(&inquiry, steady))
        narrow(&inquiry, builds[1].varied, steady);
    for (int round = 0; round < CONFIRMATIONS && has_any(&inquiry, steady); round++)
        control(&inquiry, false, steady);
    for (size_t i = 0; i < inquiry.count; i++) {
        struct difference *difference = &comparison->differences.at[i];
        if (suspects[i] && difference->is_unsteady)
            difference->guilty = difference->guilty_together = 0;
    }
}
