#include "verify/copy.h"

#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/path.h"
#include "machine/source/duplicate.h"

#include <dirent.h>
#include <sys/stat.h>

enum { DATE_SHIFT = ((400 * 24 + 5) * 60 + 7) * 60 + 11 };

struct step {
    const struct tree_entry *entry;
    const char *name; /* Relative to the root. */
    size_t depth;
    int64_t rank;
};

static void rank_listing(const char *stored, const char *name, struct table *ranks)
{
    DIR *directory = opendir(path_join(stored, name));
    if (!directory)
        return;
    uint64_t rank = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_among(entry->d_name, ". .."))
            table_put(ranks, hash_bytes(span_of(path_normal(path_join(name, entry->d_name)))), ++rank);
    closedir(directory);
}

static int by_depth_and_rank(const void *a, const void *b)
{
    const struct step *first = a, *second = b;
    if (first->depth != second->depth)
        return ORDER(first->depth, second->depth);
    return ORDER(first->rank, second->rank);
}

typedef VEC(struct step) steps;

/* So that each directory lists its entries the other way round than in the first build. */
static void reverse_listings(steps *all, const struct rebuild *first, bool lists_newest_first)
{
    struct table ranks = {0};
    vec_each(step, all)
        if (S_ISDIR(step->entry->mode))
            rank_listing(first->stored, step->name, &ranks);
    vec_each(step, all) {
        step->depth = strings_split(step->entry->path, "/").count;
        step->rank = (int64_t)table_get(&ranks, hash_bytes(span_of(path_normal(step->name))));
        if (!lists_newest_first)
            step->rank = -step->rank;
    }
    vec_sort(all, by_depth_and_rank);
}

bool copy_source(const struct rebuilder *rebuilder, const struct rebuild *first, const struct rebuild *build,
                 const map *moved)
{
    const struct original *original = &rebuilder->original;
    steps all = {0};
    vec_each(entry, &original->entries)
        vec_push(&all, (struct step){.entry = entry, .name = path_relative(entry->path, original->root)});
    if (first && aspects_have(build->varied, ASPECT_ORDER))
        reverse_listings(&all, first, rebuilder->machine.lists_newest_first);
    tree entries = {0};
    vec_each(step, &all)
        vec_push(&entries, *step->entry);
    struct duplication how = {original->root, build->stored, moved,
                              .flipped_mode =
                                  aspects_have(build->varied, ASPECT_UMASK) ? VARIED_PERMISSION : 0,
                              .date_shift = aspects_have(build->varied, ASPECT_DATES) ? -DATE_SHIFT : 0};
    return duplicate_checkout(&how, &entries);
}
