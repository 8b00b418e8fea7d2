#include "verify/contrast/pairing.h"

#include "common/os/path.h"

/* A candidate, with the name under which it looks for a partner. */
struct seeker {
    const char *name;
    uint64_t rank; /* Orders those of one name. */
    const struct candidate *candidate;
};

typedef VEC(struct seeker) seekers;

static int by_name(const void *a, const void *b)
{
    const struct seeker *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    if (order)
        return order;
    if (first->rank != second->rank)
        return ORDER(first->rank, second->rank);
    return ORDER(first->candidate->number, second->candidate->number);
}

static const char *loose_name(const char *name)
{
    const char *id = strstr(name, ".build-id/"), *extension = path_extension(name);
    if (id)
        return text_format("%.*s%zu%s", (int)(id - name), name, strlen(id), extension);
    if (text_among(extension, ".gz .xz .zst .bz2 .lzma .lz .lz4 .Z"))
        return text_copy(name, strlen(name) - strlen(extension));
    return name;
}

static int next_order(const seekers sides[2], const size_t at[2])
{
    if (at[0] == sides[0].count)
        return 1;
    if (at[1] == sides[1].count)
        return -1;
    return strcmp(sides[0].at[at[0]].name, sides[1].at[at[1]].name);
}

/* Leaves in each list those that found no partner. */
static void pair_equal_names(seekers sides[2], pairing *out)
{
    size_t at[2] = {0, 0}, left[2] = {0, 0};
    vec_sort(&sides[0], by_name);
    vec_sort(&sides[1], by_name);
    while (at[0] < sides[0].count || at[1] < sides[1].count) {
        int order = next_order(sides, at), side = order > 0;
        if (order)
            sides[side].at[left[side]++] = sides[side].at[at[side]++];
        else
            vec_push(out,
                     (struct partners){{sides[0].at[at[0]++].candidate, sides[1].at[at[1]++].candidate}});
    }
    sides[0].count = left[0];
    sides[1].count = left[1];
}

static int by_first_name(const void *a, const void *b)
{
    const struct partners *pairs[] = {a, b};
    const struct candidate *first = pairs[0]->sides[!pairs[0]->sides[0]],
                           *second = pairs[1]->sides[!pairs[1]->sides[0]];
    int order = strcmp(first->name, second->name);
    if (order)
        return order;
    return ORDER(first->number, second->number);
}

pairing pairing_find(const candidates sides[2])
{
    seekers waiting[2] = {{0}};
    pairing found = {0};
    for (int side = 0; side < 2; side++)
        vec_each(candidate, &sides[side])
            vec_push(&waiting[side], (struct seeker){candidate->name, 0, candidate});
    pair_equal_names(waiting, &found);
    /* Debug files have nothing in common but their size, roughly. */
    for (int side = 0; side < 2; side++)
        vec_each(seeker, &waiting[side])
            *seeker = (struct seeker){loose_name(seeker->name), seeker->candidate->size, seeker->candidate};
    pair_equal_names(waiting, &found);
    for (int side = 0; side < 2; side++) {
        vec_each(seeker, &waiting[side]) {
            struct partners alone = {0};
            alone.sides[side] = seeker->candidate;
            vec_push(&found, alone);
        }
        pool_free(waiting[side].at);
    }
    vec_sort(&found, by_first_name);
    return found;
}
