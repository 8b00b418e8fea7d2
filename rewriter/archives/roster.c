#include "rewriter/archives/roster.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/path.h"
#include "formats/archive/spool.h"

/* The readers of these packages take the members one by one, and need them in the order that they were given.
 */
static const char *const streamed_packages[] = {"sw-description", "debian-binary", "+CONTENTS",
                                                "+COMPACT_MANIFEST", "+MANIFEST"};
static const char archive_endings[] = ".tar .tgz .gz .xz .zst .bz2 .lz4 .cpio .zip .img .vmdk";

bool roster_add(struct roster *roster, struct listed member)
{
    if (roster->members.count == NORM_MOST_MEMBERS)
        return fail("it has more members than the limit of %d", NORM_MOST_MEMBERS);
    member.number = (uint32_t)roster->members.count;
    member.key = roster_plain_name(member.name);
    if ((strstr(member.key, "/./") || strstr(member.key, "//") || text_ends(member.key, "/.")) &&
        !strstr(member.key, "../"))
        member.key = path_normal(member.key);
    vec_push(&roster->members, member);
    return true;
}

const char *roster_plain_name(const char *name)
{
    while (*name == '/' || text_after(name, "./"))
        name++;
    if (text_equal(name, "."))
        return "";
    return name;
}

/* A slash comes before every other byte, so that what a directory holds follows it at once. */
static int weight_at(const char *name)
{
    if (!*name)
        return 0;
    if (*name != '/')
        return (uint8_t)*name + 1;
    return name[1] != '\0';
}

static int compare_names(const char *one, const char *two)
{
    while (*one && *one == *two && weight_at(one) == weight_at(two)) {
        one++;
        two++;
    }
    return weight_at(one) - weight_at(two);
}

static int by_name(const void *a, const void *b, void *members)
{
    const struct listed *one = (struct listed *)members + *(const uint32_t *)a;
    const struct listed *two = (struct listed *)members + *(const uint32_t *)b;
    int order = compare_names(one->key, two->key);
    if (order)
        return order;
    return ORDER(one->number, two->number);
}

static int by_rank(const void *a, const void *b, void *members)
{
    const struct listed *all = members;
    int order = ORDER(all[*(const uint32_t *)a].rank, all[*(const uint32_t *)b].rank);
    if (order)
        return order;
    return by_name(a, b, members);
}

/* Such a name may mean the same file as another that sorts elsewhere. */
static bool is_roundabout(const char *key)
{
    return text_after(key, "../") || strstr(key, "/../");
}

static bool is_streamed(const struct roster *roster)
{
    const char *first = roster_plain_name(roster->members.at[0].name);
    for (size_t i = 0; i < COUNT(streamed_packages); i++)
        if (text_equal(first, streamed_packages[i]))
            return true;
    return text_ends(first, ".ovf") && !strchr(first, '/');
}

/* `one` and `two` are neighbours by name. `names` counts the names of each file. */
static bool must_not_swap(const struct listed *one, const struct listed *two, const uint32_t *names)
{
    const char *outer = one->key, *rest = text_after(two->key, outer);
    if (compare_names(one->key, two->key) == 0) {
        bool either_is_linked = names[one->file] > 1 || names[two->file] > 1;
        if (one->file != two->file && either_is_linked)
            return true;
        return one->rank != two->rank || one->is_directory != two->is_directory;
    }
    /* It is unpacked through a symbolic link, whose target must be there by then. */
    return !one->is_directory && rest && *rest == '/';
}

static bool order_matters(const struct roster *roster, const uint32_t *sorted)
{
    const struct listed *all = roster->members.at;
    uint32_t *names = pool_alloc(roster->members.count, sizeof *names);
    bool matters = is_streamed(roster);
    vec_each(member, &roster->members) {
        names[member->file]++;
        matters |= is_roundabout(member->key);
    }
    for (size_t i = 1; i < roster->members.count; i++)
        matters |= must_not_swap(&all[sorted[i - 1]], &all[sorted[i]], names);
    pool_free(names);
    return matters;
}

static bool has_ranks(const struct roster *roster)
{
    vec_each(member, &roster->members)
        if (member->rank != roster->members.at[0].rank)
            return true;
    return false;
}

static void put_in_old_order(uint32_t *order, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
}

/* Each directory stands before what it holds, as where a packer has walked a tree in the order of the disk.
 */
static bool is_walked_tree(const struct roster *roster)
{
    struct table directories = {0};
    vec_each(member, &roster->members) {
        size_t length = strlen(member->key) - text_ends(member->key, "/");
        const char *slash = memrchr(member->key, '/', length);
        if (slash &&
            !table_get(&directories, hash_bytes((struct span){member->key, (size_t)(slash - member->key)})))
            return false;
        if (member->is_directory)
            table_put(&directories, hash_bytes((struct span){member->key, length}), 1);
    }
    return directories.count;
}

/* A few files and no directory, one of them an archive: such a container's reader takes them one by one. */
static bool is_container(const struct roster *roster)
{
    bool holds_archive = false;
    vec_each(member, &roster->members) {
        if (member->is_directory)
            return false;
        holds_archive |= text_among(path_extension(member->key), archive_endings);
    }
    return holds_archive;
}

static bool allows_sorting(const struct roster *roster, const struct norm *norm)
{
    if (!roster->members.count || norm->keeps_order || roster->order_matters)
        return false;
    return roster->is_indexed || (norm->is_named_as_tree && !is_container(roster)) || is_walked_tree(roster);
}

uint32_t *roster_order(struct roster *roster, const struct norm *norm)
{
    size_t count = roster->members.count;
    uint32_t *order = pool_alloc(count, sizeof *order);
    put_in_old_order(order, count);
    if (!allows_sorting(roster, norm))
        return order;
    qsort_r(order, count, sizeof *order, by_name, roster->members.at);
    if (order_matters(roster, order))
        put_in_old_order(order, count);
    else if (has_ranks(roster))
        qsort_r(order, count, sizeof *order, by_rank, roster->members.at);
    return order;
}

/* A source file such as signature.c is none, and nor is the signature of another member. */
static bool may_sign_archive(const struct roster *roster, const struct listed *member)
{
    const char *name = path_base(member->key), *ending = path_extension(name);
    if (member->is_directory || strchr(member->key, '/') != strrchr(member->key, '/'))
        return false;
    if (strcasecmp(path_with_extension(name, ""), "signature") == 0 &&
        (!*ending || text_equal(ending, ".bin")))
        return true;
    if (strchr(member->key, '/') || !text_among(ending, ".sig .sign .p7s .minisig"))
        return false;
    vec_each(other, &roster->members)
        if (text_equal(other->key, path_with_extension(member->key, "")))
            return false;
    return true;
}

/* The loaders of these languages pass over a compiled file that is not newer than its source. */
static const struct {
    const char *compiled, *sources;
} compilations[] = {
    {".class", ".clj .cljc .groovy"}, {".elc", ".el"}, {".go", ".scm"}, {".zo", ".rkt"}, {".fasl", ".lisp"}};

static uint64_t key_of_source(const char *name, size_t row)
{
    size_t length = (size_t)(path_extension(name) - name);
    if (text_ends(name, "__init.class"))
        length = strlen(name) - strlen("__init.class");
    return hash_bytes((struct span){name, length}) + row;
}

/* Two seconds are the least that a zip file can tell apart. One that was stale stays so. */
static void date_compiled_members(struct roster *roster)
{
    enum { STEP = 2 };
    struct table sources = {0};
    vec_each(member, &roster->members)
        for (size_t row = 0; row < COUNT(compilations); row++)
            if (strchr(member->key, '.') &&
                text_among(path_extension(member->key), compilations[row].sources))
                table_put(&sources, key_of_source(member->key, row), member->number + 1);
    for (size_t i = 0; sources.count && i < roster->members.count; i++) {
        struct listed *member = &roster->members.at[i];
        for (size_t row = 0; row < COUNT(compilations); row++) {
            uint64_t source = table_get(&sources, key_of_source(member->key, row));
            if (source && text_equal(path_extension(member->key), compilations[row].compiled))
                member->shift = member->time < roster->members.at[source - 1].time ? -STEP : STEP;
        }
    }
}

bool roster_complete(struct roster *roster)
{
    const struct listed *last = roster->members.count ? &roster->members.at[roster->members.count - 1] : NULL;
    if (last && may_sign_archive(roster, last))
        return fail("it is signed, by its member %s; pin it before it is signed", last->name);
    date_compiled_members(roster);
    return true;
}

void roster_tick(struct span archive, size_t size)
{
    enum { MOST_RESIDENT = 48 << 20 };
    static _Thread_local size_t touched;
    touched += smaller(size, MOST_RESIDENT);
    if (touched < MOST_RESIDENT)
        return;
    spool_release_pages(archive);
    touched = 0;
}

/* A read anywhere in a mapped file may bring a whole huge page along. */
void roster_visit(struct span archive, size_t offset, size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    static _Thread_local size_t page;
    if (offset / HUGE_PAGE != page && archive.size > 32 * (size_t)HUGE_PAGE)
        size += HUGE_PAGE;
    page = offset / HUGE_PAGE;
    roster_tick(archive, size);
}
