#include "verify/diff.h"

#include "audit/contents.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "formats/archive/magic.h"
#include "verify/summary.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { DEEPEST_MEMBER = 8 };

struct walk {
    const struct audit_options *options;
    struct comparison *comparison;
    const char *name; /* Of the archive that is being compared. */
    int depth;
};

static void audit(struct scan *scan, const struct walk *walk, bool is_link, struct span bytes)
{
    scan_start(scan, walk->options, walk->name);
    if (is_link) {
        scan_bytes(scan, bytes, &(struct finding){.holder = HELD_IN_LINK_TARGET});
        return;
    }
    /* The audit applies an object's relocations where they lie. */
    char *copy = memcpy(pool_alloc(bytes.size + 1, 1), bytes.data, bytes.size);
    contents_scan_memory(scan, (struct span){copy, bytes.size});
    pool_free(copy);
}

static bool has_paths_of(const struct scan *scan, const struct entry *other)
{
    vec_each(entry, &scan->entries) {
        if (entry->cause != other->cause || entry->listed.count != other->listed.count)
            continue;
        size_t same = 0;
        while (same < entry->listed.count &&
               text_equal(entry->listed.at[same].path, other->listed.at[same].path))
            same++;
        if (same == entry->listed.count)
            return true;
    }
    return false;
}

/* A path that both sides hold explains nothing. */
static void find_leaks(const struct walk *walk, bool is_link, const struct span bytes[2], struct scan *leaks)
{
    struct scan scans[2];
    for (int side = 0; side < 2; side++)
        audit(&scans[side], walk, is_link, bytes[side]);
    for (int side = 0; side < 2 && !leaks->entries.count; side++)
        vec_each(entry, &scans[side].entries)
            if (!has_paths_of(&scans[!side], entry)) {
                vec_push(&leaks->entries, *entry);
                leaks->entries.at[leaks->entries.count - 1].listed.count = 1;
            }
}

static void compare_contents(void *context, const char *member, bool is_link, const struct span bytes[2])
{
    struct walk walk = *(const struct walk *)context;
    size_t before = walk.comparison->differences.count;
    if (member)
        walk.name = text_format("%s!%s", walk.name, member);
    struct difference difference = {.name = walk.name};
    struct sides sides = {.bytes = {bytes[0], bytes[1]}};
    const struct format *format = magic_format(bytes[0]);
    if (format && ++walk.depth < DEEPEST_MEMBER && format->packing != PACKED_BINARY &&
        format->packing != PACKED_AFTER_PREFIX) {
        sides.visit_member = compare_contents;
        sides.context = &walk;
        compare_explain(sides, &difference);
    }
    /* What libarchive does not unpack, the audit may still read. */
    bool is_unexplained =
        difference.others.count == 1 && text_among(difference.others.at[0].reason->kind, "data text");
    if (walk.comparison->differences.count == before && (!difference.others.count || is_unexplained)) {
        sides.visit_member = NULL;
        difference.others.count = 0;
        find_leaks(&walk, is_link, bytes, &difference.leaks);
        compare_explain(sides, &difference);
    }
    if (difference.others.count || walk.comparison->differences.count == before)
        vec_push(&walk.comparison->differences, difference);
}

static void add_simple(struct comparison *comparison, const char *name, struct contrast contrast)
{
    struct difference difference = {.name = name};
    vec_push(&difference.others, contrast);
    vec_push(&comparison->differences, difference);
}

static bool has_contents(const struct tree_entry *entry)
{
    return S_ISREG(entry->mode) || S_ISLNK(entry->mode);
}

/* Which device a node stands for. */
static struct span device_of(const struct tree_entry *entry)
{
    struct stat status;
    if (!(S_ISCHR(entry->mode) || S_ISBLK(entry->mode)) || lstat(entry->path, &status) != 0)
        return span_of("");
    return span_of(text_format("device %u, %u", major(status.st_rdev), minor(status.st_rdev)));
}

/* The permissions of the two that were named are not part of what was built. */
static bool compare_entries(struct walk walk, const struct tree_entry *one, const struct tree_entry *two)
{
    const struct tree_entry *entries[] = {one, two};
    struct span bytes[2] = {device_of(one), device_of(two)};
    bool readable = true;
    for (int side = 0; side < 2 && readable; side++)
        readable = !has_contents(entries[side]) ||
                   compare_read(entries[side]->path, entries[side]->mode, &bytes[side]);
    walk.comparison->compared += !S_ISDIR(one->mode);
    if (readable && (one->mode ^ two->mode) & S_IFMT)
        add_simple(walk.comparison, walk.name, differences_modes(one->mode, two->mode));
    else if (readable && !span_equal(bytes[0], bytes[1]))
        compare_contents(&walk, NULL, S_ISLNK(one->mode), bytes);
    else if (readable && !one->named && one->mode != two->mode)
        add_simple(walk.comparison, walk.name, differences_modes(one->mode & 07777, two->mode & 07777));
    for (int side = 0; side < 2; side++)
        if (S_ISREG(entries[side]->mode))
            file_unmap(bytes[side]);
    return readable;
}

static const char *inner_name(const struct tree_entry *entry)
{
    return entry->named ? "" : entry->path + entry->inside + (entry->path[entry->inside] == '/');
}

static int by_inner_name(const void *a, const void *b)
{
    return strcmp(inner_name(a), inner_name(b));
}

static bool list(const char *path, tree *entries)
{
    tree_add(entries, path);
    vec_each(entry, entries) {
        if (entry->error)
            return fail("%s", entry->error);
        if (entry->named && !S_ISDIR(entry->mode) && !S_ISREG(entry->mode))
            return fail("%s: not a file or a directory", path);
    }
    vec_sort(entries, by_inner_name);
    return true;
}

static bool compare_trees(struct walk walk, const char *const paths[2])
{
    tree trees[2] = {{0}};
    if (!list(paths[0], &trees[0]) || !list(paths[1], &trees[1]))
        return false;
    if (path_is_directory(paths[0]) != path_is_directory(paths[1]))
        return fail("one of %s and %s is a directory, and the other is not", paths[0], paths[1]);
    for (size_t at[2] = {0, 0}; at[0] < trees[0].count || at[1] < trees[1].count;) {
        int sign = (at[0] == trees[0].count) - (at[1] == trees[1].count);
        if (!sign)
            sign = by_inner_name(&trees[0].at[at[0]], &trees[1].at[at[1]]);
        const struct tree_entry *entry = &trees[sign > 0].at[at[sign > 0]];
        walk.name = entry->named ? path_base(entry->path) : inner_name(entry);
        if (sign) {
            walk.comparison->compared++;
            add_simple(walk.comparison, walk.name, differences_missing(sign < 0));
        } else if (!compare_entries(walk, entry, &trees[1].at[at[1]])) {
            return false;
        }
        at[0] += sign <= 0;
        at[1] += sign >= 0;
    }
    return walk.comparison->compared ||
           fail("nothing to compare: there is no file in %s or %s", paths[0], paths[1]);
}

enum outcome diff_paths(const char *const paths[2], const strings *roots, bool json)
{
    struct audit_options options = {.roots = *roots, .guess = true, .list_all = true};
    struct comparison comparison = {0};
    const char *error = NULL;
    scan_prepare(&options);
    if (!compare_trees((struct walk){&options, &comparison, NULL, 0}, paths)) {
        error = text_format("%s", error_text());
        error_print("rbpath");
    }
    size_t count = comparison.differences.count;
    if (json) {
        report_print_json(json_pack("{si sb sI so so}", "version", REPORT_JSON_VERSION, "identical",
                                    !error && !count, "files", (json_int_t)comparison.compared, "differences",
                                    summary_differences_json(&comparison), "error", report_string(error)));
    } else if (!error && count) {
        summary_print_differences(&comparison);
        printf("%zu difference%s\n", count, count == 1 ? "" : "s");
    } else if (!error) {
        printf("identical: %zu file%s\n", comparison.compared, comparison.compared == 1 ? "" : "s");
    }
    if (error)
        return OUTCOME_ERROR;
    return count ? OUTCOME_FINDINGS : OUTCOME_CLEAN;
}
