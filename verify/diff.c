#include "verify/diff.h"

#include "audit/contents.h"
#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "formats/archive/magic.h"
#include "formats/archive/opening.h"
#include "verify/contrast/members.h"
#include "verify/contrast/pairing.h"
#include "verify/summary.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

enum { DEEPEST_MEMBER = 8 };

/* Differences are printed as they are found, so that memory does not grow with their number. */
struct tally {
    bool as_json;
    bool is_of_contents; /* Of two files alone, with no advice: a record holds only a hash. */
    size_t files, differences;
};

struct walk {
    const struct audit_options *options;
    struct tally *tally;
    const char *name; /* The name of the archive that is being compared. */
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

static void show(struct tally *tally, const struct difference *difference)
{
    parallel_end_progress();
    if (tally->as_json) {
        json_t *object = summary_difference_json(difference);
        fputs(tally->differences ? ",\n    " : "\n    ", stdout);
        json_dumpf(object, stdout, 0);
        json_decref(object);
    } else {
        summary_print_difference(difference, !tally->is_of_contents);
    }
    tally->differences++;
}

static void compare_member(void *context, const char *member, bool is_link, const struct span bytes[2]);

/* The members that differ are shown on the way. What is left in `difference` is about the file as a whole. */
static void explain(struct walk walk, bool is_link, const struct span bytes[2], struct difference *difference)
{
    size_t before = walk.tally->differences;
    struct sides sides = {.bytes = {bytes[0], bytes[1]}};
    if (++walk.depth < DEEPEST_MEMBER && walker_can_open(magic_format(bytes[0]))) {
        compare_explain(
            (struct sides){.bytes = {bytes[0], bytes[1]}, .visit_member = compare_member, .context = &walk},
            difference);
        if (walk.tally->differences > before)
            return;
        /* The audit also reads what lies between the members. */
        if (difference->others.count != 1 || !text_among(difference->others.at[0].reason->kind, "data text"))
            return;
        difference->others.count = 0;
    }
    find_leaks(&walk, is_link, bytes, &difference->leaks);
    compare_explain(sides, difference);
}

static bool says_something(const struct difference *difference)
{
    return difference->others.count || difference->leaks.entries.count;
}

/* Bytes that differ are always shown, even if nothing can be said about them. */
static void show_contents(struct walk walk, bool is_link, const struct span bytes[2], const contrasts *more)
{
    size_t before = walk.tally->differences;
    struct difference difference = {.name = walk.name};
    if (!span_equal(bytes[0], bytes[1]))
        explain(walk, is_link, bytes, &difference);
    vec_each(contrast, more)
        vec_push(&difference.others, *contrast);
    if (says_something(&difference) || walk.tally->differences == before)
        show(walk.tally, &difference);
}

static void compare_member(void *context, const char *member, bool is_link, const struct span bytes[2])
{
    struct walk walk = *(const struct walk *)context;
    struct pool_scope *scope = pool_open();
    if (member)
        walk.name = text_format("%s!%s", walk.name, member);
    show_contents(walk, is_link, bytes, &(contrasts){0});
    pool_close(scope);
}

/* One of the two trees. A file that is named by itself is a tree of one. */
struct side {
    tree entries;
    candidates names;
    struct table first_names; /* Maps a file with several names to the number of its first name. */
};

/* All that is compared of a file, besides its contents. */
struct description {
    struct stat status;
    const char *owner, *attributes, *hard_link;
    struct span bytes;
};

static uint64_t identity_of(const struct tree_entry *entry)
{
    uint64_t fields[] = {entry->device, entry->inode};
    return hash_bytes((struct span){(const char *)fields, sizeof fields});
}

/* SELinux labels a file by where it lies, so its label is no part of what was built. */
static const char *attributes_of(const char *path)
{
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t size = llistxattr(path, names, sizeof names);
    strings texts = {0};
    for (const char *name = names; name - names < size; name += strlen(name) + 1) {
        ssize_t length = lgetxattr(path, name, value, sizeof value);
        if (length >= 0 && !text_equal(name, "security.selinux"))
            vec_push(&texts, members_attribute_text((struct attribute){name, {value, (size_t)length}}));
    }
    strings_sort(&texts);
    return strings_join(&texts, " ");
}

static bool describe(const struct side *side, size_t number, struct description *out)
{
    const struct tree_entry *entry = &side->entries.at[number];
    const char *path;
    if (entry->named)
        path = path_physical(entry->path);
    else
        path = entry->path;
    uint64_t first = table_get(&side->first_names, identity_of(entry));
    if (!path || lstat(path, &out->status) != 0)
        return fail_errno("%s", entry->path);
    out->owner = text_format("%u:%u", out->status.st_uid, out->status.st_gid);
    out->attributes = attributes_of(path);
    if (first && first != number + 1)
        out->hard_link = side->names.at[first - 1].name;
    else
        out->hard_link = "";
    out->bytes = span_of("");
    if (S_ISCHR(entry->mode) || S_ISBLK(entry->mode))
        out->bytes =
            span_of(text_format("device %u, %u", major(out->status.st_rdev), minor(out->status.st_rdev)));
    if (S_ISREG(entry->mode) || S_ISLNK(entry->mode))
        return compare_read(path, entry->mode, &out->bytes);
    return true;
}

static void add_if_unlike(contrasts *out, const struct reason *reason, const char *one, const char *two)
{
    if (!text_equal(one, two))
        vec_push(out, contrast_of(reason, one, two));
}

static void compare_files(struct walk walk, const struct partners *pair, const struct description files[2])
{
    mode_t modes[2] = {files[0].status.st_mode, files[1].status.st_mode};
    struct span bytes[2] = {files[0].bytes, files[1].bytes};
    contrasts found = {0};
    if (walk.tally->is_of_contents) {
        show_contents(walk, false, bytes, &found);
        return;
    }
    if ((modes[0] ^ modes[1]) & S_IFMT) {
        vec_push(&found, contrast_modes(modes[0], modes[1]));
        bytes[1] = bytes[0];
    } else if (modes[0] != modes[1]) {
        vec_push(&found, contrast_modes(modes[0] & ALLPERMS, modes[1] & ALLPERMS));
    }
    add_if_unlike(&found, &reason_renamed, pair->sides[0]->name, pair->sides[1]->name);
    add_if_unlike(&found, &reason_owner, files[0].owner, files[1].owner);
    add_if_unlike(&found, &reason_attributes, files[0].attributes, files[1].attributes);
    add_if_unlike(&found, &reason_hard_link, files[0].hard_link, files[1].hard_link);
    if (found.count || !span_equal(bytes[0], bytes[1]))
        show_contents(walk, S_ISLNK(modes[0]), bytes, &found);
}

static bool compare_pair(struct walk walk, const struct side sides[2], const struct partners *pair)
{
    int first = !pair->sides[0];
    const struct tree_entry *entry = &sides[first].entries.at[pair->sides[first]->number];
    struct description files[2] = {0};
    if (entry->named && S_ISDIR(entry->mode)) /* It only holds what was built. */
        return true;
    if (entry->named)
        walk.name = path_base(entry->path);
    else
        walk.name = pair->sides[first]->name;
    if (!pair->sides[0] || !pair->sides[1]) {
        struct contrast missing = contrast_missing(first == 0);
        walk.tally->files++;
        show(walk.tally, &(struct difference){.name = walk.name, .others = {&missing, 1, 0}});
        return true;
    }
    walk.tally->files += !S_ISDIR(entry->mode);
    bool readable = true;
    for (int side = 0; side < 2 && readable; side++)
        readable = describe(&sides[side], pair->sides[side]->number, &files[side]);
    if (readable)
        compare_files(walk, pair, files);
    for (int side = 0; side < 2; side++)
        if (S_ISREG(files[side].status.st_mode))
            file_unmap(files[side].bytes);
    return readable;
}

static const char *inner_name(const struct tree_entry *entry)
{
    if (entry->named)
        return "";
    return entry->path + entry->inside + (entry->path[entry->inside] == '/');
}

static bool list(const char *path, struct side *side)
{
    tree_add(&side->entries, path);
    vec_each(entry, &side->entries) {
        struct stat status = {0};
        if (entry->error)
            return fail("%s", entry->error);
        if (entry->named && !S_ISDIR(entry->mode) && !S_ISREG(entry->mode))
            return fail("%s: not a file or a directory", path);
        if (strstr(entry->path,
                   ".build-id/")) /* Only files that are named by a build ID pair up by their size. */
            lstat(entry->path, &status);
        vec_push(&side->names,
                 (struct candidate){inner_name(entry), (uint64_t)status.st_size, side->names.count});
        if (entry->links <= 1 || S_ISDIR(entry->mode))
            continue;
        if (!table_get(&side->first_names, identity_of(entry)))
            table_put(&side->first_names, identity_of(entry), side->names.count);
    }
    return true;
}

static bool compare_trees(struct walk walk, const char *const paths[2])
{
    struct side sides[2] = {0};
    if (!list(paths[0], &sides[0]) || !list(paths[1], &sides[1]))
        return false;
    if (path_is_directory(paths[0]) != path_is_directory(paths[1]))
        return fail("one of %s and %s is a directory, and the other is not", paths[0], paths[1]);
    pairing pairs = pairing_find((candidates[]){sides[0].names, sides[1].names});
    vec_each(pair, &pairs) {
        struct pool_scope *scope = pool_open();
        bool readable = compare_pair(walk, sides, pair);
        pool_close(scope);
        if (!readable)
            return false;
    }
    if (!walk.tally->files && !walk.tally->differences)
        return fail("nothing to compare: there is no file in %s or %s", paths[0], paths[1]);
    return true;
}

static void end_json(const struct tally *tally, const char *error)
{
    json_t *cause = report_string(error);
    printf("\n  ],\n  \"identical\": %s,\n  \"files\": %zu,\n  \"error\": ",
           error || tally->differences ? "false" : "true", tally->files);
    json_dumpf(cause, stdout, JSON_ENCODE_ANY);
    json_decref(cause);
    puts("\n}");
}

void diff_contents(const char *const paths[2])
{
    struct audit_options options = {.guess = true, .list_all = true};
    scan_prepare(&options);
    if (!compare_trees((struct walk){&options, &(struct tally){.is_of_contents = true}, NULL, 0}, paths))
        error_print("rbpath");
    parallel_end_progress();
}

enum outcome diff_paths(const char *const paths[2], const strings *roots, bool json)
{
    struct audit_options options = {.roots = *roots, .guess = true, .list_all = true};
    struct tally tally = {.as_json = json};
    const char *error = NULL;
    scan_prepare(&options);
    if (json)
        printf("{\n  \"version\": %d,\n  \"differences\": [", REPORT_JSON_VERSION);
    if (!compare_trees((struct walk){&options, &tally, NULL, 0}, paths))
        error = text_format("%s", error_text());
    parallel_end_progress();
    if (json)
        end_json(&tally, error);
    if (error) {
        error_print("rbpath");
        return OUTCOME_ERROR;
    }
    if (!json && tally.differences)
        printf("%s\n", text_counted(tally.differences, "difference"));
    else if (!json)
        printf("identical: %s\n", text_counted(tally.files, "file"));
    if (tally.differences)
        return OUTCOME_FINDINGS;
    return OUTCOME_CLEAN;
}
