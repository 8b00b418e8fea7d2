#include "rewriter/archives/roster.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "formats/archive/spool.h"

/* The readers of these packages take the members one by one, and need them in the order that they were given.
 */
static const char *const streamed_packages[] = {"sw-description", "debian-binary", "+CONTENTS",
                                                "+COMPACT_MANIFEST"};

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

uint32_t *roster_order(struct roster *roster, const struct norm *norm)
{
    size_t count = roster->members.count;
    uint32_t *order = pool_alloc(count, sizeof *order);
    put_in_old_order(order, count);
    if (!count || norm->keeps_order || roster->order_matters)
        return order;
    qsort_r(order, count, sizeof *order, by_name, roster->members.at);
    if (order_matters(roster, order))
        put_in_old_order(order, count);
    else if (has_ranks(roster))
        qsort_r(order, count, sizeof *order, by_rank, roster->members.at);
    return order;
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
