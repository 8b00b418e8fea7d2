#include "rewriter/references/references.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "rewriter/references/neighbours.h"
#include "rewriter/references/sum_lists.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#define CURE "pin it before it is indexed or signed"

static const char signature_endings[] = ".asc .sig .sign .gpg .minisig .p7s .prov .sigstore .sigstore.json";

struct references {
    struct guard guard;
    struct neighbours neighbours;
};

/* The digests of one file, as far as anything around it could hold them. */
struct digests {
    const char *of_kind[CHECKSUM_KINDS];
};

typedef VEC(const struct neighbour *) lists;

static const char *signature_of(const char *path)
{
    strings endings = strings_split(signature_endings, " ");
    vec_each(ending, &endings) {
        if (path_exists(text_format("%s%s", path, *ending)))
            return text_format("%s%s", path, *ending);
        if (text_among(path_extension(path), ".zip .txt .tgz") &&
            path_exists(path_with_extension(path, *ending)))
            return path_with_extension(path, *ending);
    }
    /* Some projects sign the tar inside, so that one signature serves every compression. */
    const char *inner = path_with_extension(path, "");
    if (text_ends(inner, ".tar") && !text_equal(inner, path))
        return signature_of(inner);
    return NULL;
}

static bool take_digests(int descriptor, unsigned kinds, struct digests *digests)
{
    for (enum checksum_kind kind = 0; kind < CHECKSUM_KINDS; kind++)
        if (kinds >> kind & 1 && !(digests->of_kind[kind] = checksum_of_descriptor(kind, descriptor)))
            return false;
    return true;
}

/* A store may cut a digest short, or into a directory and a name. */
enum { SHORTEST_IN_NAME = 8 };

static const char *last_names(const char *path)
{
    return text_format("%s%s", path_base(path_directory(path)), path_base(path));
}

static bool may_hold_digest(const char *path)
{
    size_t run = 0;
    for (const char *at = last_names(path); *at && run < SHORTEST_IN_NAME; at++)
        run = isxdigit((uint8_t)*at) ? run + 1 : 0;
    return run == SHORTEST_IN_NAME;
}

static bool check_own_names(const strings *names, const struct digests *digests)
{
    vec_each(name, names)
        for (enum checksum_kind kind = 0; kind < CHECKSUM_KINDS; kind++)
            if (digests->of_kind[kind] &&
                strcasestr(last_names(*name), text_copy(digests->of_kind[kind], SHORTEST_IN_NAME)))
                return fail("its digest is in its name; " CURE);
    return true;
}

static bool check_list(const struct neighbours *neighbours, const struct neighbour *holder, const char *whose,
                       int depth)
{
    enum { DEEPEST = 8 };
    if (holder->is_name)
        return fail("%s is named after %s digest; " CURE, holder->path, whose);
    if (!holder->is_list || depth == DEEPEST)
        return fail("%s holds %s digest; " CURE, holder->path, whose);
    if (signature_of(holder->path))
        return fail("%s has %s sum; that list is signed; " CURE, holder->path, whose);
    if (!holder->is_in_run)
        return fail("%s has %s sum; name that list too, so that it is brought up to date", holder->path,
                    whose);
    vec_each(number, &holder->above)
        if (!check_list(neighbours, &neighbours->all.at[*number], text_format("%s's", holder->path),
                        depth + 1))
            return false;
    return true;
}

/* A sum of a kind that is not known can be found only by the name beside it. */
static bool check_named_sums(const struct neighbours *neighbours, const char *name,
                             const struct digests *digests)
{
    const char *inner = path_with_extension(name, "");
    const struct mention *of_inner = neighbours_with_name(neighbours, inner);
    if (of_inner && text_ends(inner, ".tar") && !path_exists(inner))
        return fail("%s has the sum of the tar file inside it; " CURE,
                    neighbours->all.at[of_inner->neighbour].path);
    for (const struct mention *mention = neighbours_with_name(neighbours, name); mention;
         mention = neighbours_next(neighbours, mention)) {
        const char *list = neighbours->all.at[mention->neighbour].path;
        enum checksum_kind kind = checksum_kind_of(strlen(mention->sum));
        if (!path_same_file(path_join(path_directory(list), mention->name), name))
            continue;
        if (kind == CHECKSUM_KINDS || strcasecmp(mention->sum, digests->of_kind[kind]) != 0)
            return fail("%s names it with a sum that is wrong, or of a kind that is not known", list);
    }
    return true;
}

static bool add_holders(const struct neighbours *neighbours, const char *path, const char *digest,
                        lists *holders)
{
    for (const struct mention *mention = neighbours_with_digest(neighbours, digest); mention;
         mention = neighbours_next(neighbours, mention)) {
        const struct neighbour *holder = &neighbours->all.at[mention->neighbour];
        if (mention->name && sum_lists_mean_another(holder->path, mention->name, path))
            continue;
        if (!check_list(neighbours, holder, "its", 0))
            return false;
        vec_push(holders, holder);
    }
    return true;
}

/* Fails unless all that holds one of the file's digests is a list that may be edited. */
static bool find_holders(const struct neighbours *neighbours, const strings *names, struct digests *digests,
                         lists *holders)
{
    unsigned kinds = neighbours->kinds;
    vec_each(name, names) {
        if (signature_of(*name))
            return fail("it is signed by %s; rewrite it before it is signed", signature_of(*name));
        if (may_hold_digest(*name))
            kinds |= 1U << CHECKSUM_MD5 | 1U << CHECKSUM_SHA1 | 1U << CHECKSUM_SHA256 | 1U << CHECKSUM_SHA512;
    }
    int file = open(names->at[0], O_RDONLY | O_CLOEXEC);
    bool is_read = take_digests(file, kinds, digests);
    close(file);
    if (!is_read || !check_own_names(names, digests))
        return false;
    for (enum checksum_kind kind = 0; kind < CHECKSUM_KINDS; kind++)
        if (digests->of_kind[kind] && !add_holders(neighbours, names->at[0], digests->of_kind[kind], holders))
            return false;
    vec_each(name, names)
        if (!check_named_sums(neighbours, *name, digests))
            return false;
    return true;
}

static bool allows(struct guard *guard, const strings *names)
{
    return find_holders(&((struct references *)guard)->neighbours, names, &(struct digests){0}, &(lists){0});
}

static void add_with_those_above(const struct neighbours *neighbours, const struct neighbour *list,
                                 strings *paths)
{
    vec_push(paths, list->path);
    vec_each(number, &list->above)
        add_with_those_above(neighbours, &neighbours->all.at[*number], paths);
}

static bool replace(struct guard *guard, const strings *names, struct replacement *replacement,
                    bool (*commit)(struct replacement *, const void *), const void *context,
                    struct buffer *said)
{
    const struct neighbours *neighbours = &((struct references *)guard)->neighbours;
    struct digests old = {0}, new = {0};
    struct sum_change change = {.path = names->at[0], .replacement = replacement, commit, context};
    lists holders = {0};
    if (!find_holders(neighbours, names, &old, &holders))
        return false;
    if (!holders.count)
        return commit(replacement, context);
    if (!take_digests(replacement->descriptor, neighbours->kinds, &new))
        return false;
    memcpy(change.old, old.of_kind, sizeof change.old);
    memcpy(change.new, new.of_kind, sizeof change.new);
    vec_each(holder, &holders)
        add_with_those_above(neighbours, *holder, &change.lists);
    strings_sort_unique(&change.lists);
    if (!sum_lists_change(&change))
        return false;
    vec_each(list, &change.lists)
        buffer_format(said, "%s: brought up to date\n", text_printable(*list));
    return true;
}

bool references_is_working_file(const char *path)
{
    return sum_lists_is_next_text(path) || text_after(path_base(path), ".rbcc-");
}

struct guard *references_guard(const tree *files, const strings *more, enum references_mode mode)
{
    struct references *references = pool_alloc(1, sizeof *references);
    strings paths = neighbours_list(files, more);
    references->guard = (struct guard){allows, replace};
    vec_each(path, &paths) {
        if (sum_lists_is_next_text(*path) && mode != REFERENCES_ONLY_LOOK)
            sum_lists_finish(*path);
        if (references_is_working_file(*path))
            *path = "";
    }
    neighbours_read(&references->neighbours, &paths,
                    mode == REFERENCES_EDIT_ANY ? paths.count : files->count);
    return &references->guard;
}
