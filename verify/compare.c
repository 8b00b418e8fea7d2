#include "verify/compare.h"

#include "audit/contents.h"
#include "audit/programs/attribution.h"
#include "audit/programs/headers.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/globs.h"
#include "profile/diff.h"
#include "verify/bookkeeping.h"
#include "verify/cure/hints.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static const char build_scripts[] =
    "Makefile* makefile *.mk *.make *.sh *.ninja *.cmd *.json CMakeLists.txt meson.build";

/* Finds the -D options in a build script whose values hold the root. A script writes the root as $PWD or
 * $(CURDIR), so those are expanded first. */
static void add_defines_in(const char *text, const char *root, defines *out)
{
    static const char directories[] =
        "?PWD ??PWD? ?*pwd* ??CURDIR? ??abs* ??realpath* ??*_SOURCE_DIR? ??*_BINARY_DIR?";
    struct pool_scope *scope = pool_open();
    struct buffer expanded = {0};
    for (size_t length; *text; text += length) {
        bool is_variable = strchr("$`", *text), is_bare = *text == '$' && !strchr("({", text[1]);
        length = 1 + (!is_variable ? strcspn(text + 1, "$`")
                      : is_bare    ? strspn(text + 1, "PWD")
                                   : strcspn(text + 1, ")}`$\n"));
        length += is_variable && !is_bare && text[length] && strchr(")}`", text[length]);
        bool is_root = is_variable && cause_matches(directories, text_copy(text, length));
        buffer_add(&expanded, is_root ? root : text, is_root ? strlen(root) : length);
    }
    struct pool_scope *kept = pool_open();
    attribution_defines_in(buffer_string(&expanded), root, out);
    pool_hand_over(kept, scope);
    pool_close(scope);
}

static void add_defines_from(const char *path, const char *root, defines *out)
{
    struct buffer text = {0};
    file_read(path, &text);
    add_defines_in(buffer_string(&text), root, out);
    pool_free(text.data);
}

/* Without -g, no file says which macro a string came from, but the commands that were run do. */
static defines defines_of(const struct rebuild *build)
{
    defines found = {0};
    tree entries = {0};
    add_defines_in(strings_join(&build->command, " "), build->root, &found);
    add_defines_from(build->wrapper_log, build->root, &found);
    add_defines_from(build->log, build->root, &found);
    tree_add(&entries, build->stored);
    vec_each(entry, &entries)
        if (S_ISREG(entry->mode) && cause_matches(build_scripts, path_base(entry->path)))
            add_defines_from(entry->path, build->root, &found);
    headers_read(build->stored, build->root, &found);
    return found;
}

bool compare_read(const char *path, mode_t mode, struct span *bytes)
{
    if (!S_ISLNK(mode))
        return file_map(path, bytes);
    char *target = pool_alloc(PATH_MAX, 1);
    ssize_t length = readlink(path, target, PATH_MAX);
    *bytes = (struct span){target, length > 0 ? (size_t)length : 0};
    return true;
}

static bool has_leaks(const struct scan *scan)
{
    vec_each(entry, &scan->entries)
        if (!entry->cause->is_note)
            return true;
    return false;
}

void compare_explain(struct sides sides, struct difference *difference)
{
    contrast_find(sides, has_leaks(&difference->leaks), &difference->others);
    /* A blanked run path is reason enough for other bytes. */
    if (!difference->leaks.entries.count || difference->others.count != 1)
        return;
    if (text_among(difference->others.at[0].reason->kind, "data text"))
        difference->others.count = 0;
}

/* One name in two builds. A mode of 0 is for a file that is not there. */
struct pair {
    mode_t modes[2];
    struct sides sides;
};

static bool open_pair(struct pair *pair, const struct rebuild *first, const struct rebuild *second,
                      const char *name)
{
    const struct rebuild *builds[] = {first, second};
    *pair = (struct pair){.sides = {{span_of(""), span_of("")}, .roots = {first->root, second->root}}};
    for (int side = 0; side < 2; side++) {
        const char *path = rebuild_path(builds[side], name);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        /* Any new file follows the umask. That matters only where it is packed. */
        pair->modes[side] = status.st_mode;
        if (aspects_have(second->varied, ASPECT_UMASK))
            pair->modes[side] &= ~(mode_t)VARIED_PERMISSION;
        if (!S_ISDIR(status.st_mode) && !compare_read(path, status.st_mode, &pair->sides.bytes[side]))
            return false;
    }
    return true;
}

static void close_pair(const struct pair *pair)
{
    for (int side = 0; side < 2; side++)
        if (!S_ISLNK(pair->modes[side]))
            file_unmap(pair->sides.bytes[side]);
}

static bool is_same(const struct pair *pair)
{
    if (pair->modes[0] != pair->modes[1])
        return false;
    return span_equal(pair->sides.bytes[0], pair->sides.bytes[1]);
}

bool compare_is_same(const struct rebuild *first, const struct rebuild *other, const char *name)
{
    struct pair pair;
    bool same = open_pair(&pair, first, other, name) && is_same(&pair);
    close_pair(&pair);
    return same;
}

static struct difference explain_pair(const struct pair *pair, const struct rebuild builds[2],
                                      const struct audit_options *options, const char *name)
{
    struct difference difference = {.name = name};
    if (!pair->modes[0] || !pair->modes[1]) {
        vec_push(&difference.others, contrast_missing(pair->modes[0]));
    } else if (span_equal(pair->sides.bytes[0], pair->sides.bytes[1])) {
        vec_push(&difference.others, contrast_modes(pair->modes[0] & 07777, pair->modes[1] & 07777));
    } else {
        scan_start(&difference.leaks, options, name);
        if (aspects_have(builds[1].varied, ASPECT_PATH))
            contents_scan_entry(&difference.leaks,
                                &(struct tree_entry){rebuild_path(&builds[0], name), .mode = pair->modes[0]});
        compare_explain(pair->sides, &difference);
    }
    hints_read(pair->sides.bytes, builds, &difference);
    return difference;
}

static bool compare_file(const struct rebuild builds[2], const struct audit_options *options,
                         const char *name, struct comparison *out)
{
    struct pair pair;
    bool readable = open_pair(&pair, &builds[0], &builds[1], name);
    bool differs = readable && !is_same(&pair);
    if (differs)
        vec_push(&out->differences, explain_pair(&pair, builds, options, name));
    out->compared += differs || (pair.modes[0] && !S_ISDIR(pair.modes[0]));
    close_pair(&pair);
    return readable;
}

static bool has_same_leak(const struct scan *scan, const struct entry *other)
{
    vec_each(one, &scan->entries)
        if (one->cause == other->cause && text_equal(one->listed.at[0].path, other->listed.at[0].path))
            return true;
    return false;
}

static void find_origins(const struct comparison *comparison, struct difference *product)
{
    enum { MOST_ORIGINS = 3 };
    product->only_inherits = true;
    vec_each(entry, &product->leaks.entries) {
        bool inherited = false;
        for (const struct difference *object = comparison->differences.at;
             bookkeeping_is_object(object->name) && !inherited; object++)
            if ((inherited = has_same_leak(&object->leaks, entry)) && product->objects.count < MOST_ORIGINS)
                strings_add_once(&product->objects, object->name);
        product->only_inherits &= inherited;
    }
}

static bool each_glob_selects(const strings *globs, const strings *names)
{
    vec_each(glob, globs) {
        bool any = false;
        vec_each(name, names)
            any = any || globs_match(&(strings){glob, 1, 0}, *name);
        if (!any)
            return fail("the command made nothing that --artifact %s selects", *glob);
    }
    return true;
}

/* Their bytes always differ, by their stamps. A profile that cannot be read explains nothing. */
static void compare_profiles(const struct rebuild builds[2], const strings *names, struct comparison *out)
{
    struct recording first, second;
    bool any = false;
    vec_each(name, names)
        any |= text_among(path_extension(*name), ".gcda .profraw .profdata");
    if (!any || !diff_load(builds[0].stored, &first))
        return;
    if (diff_load(builds[1].stored, &second))
        out->profile_changes = diff_recordings(&first, &second);
}

static const struct audit_options *audit_options_for(const struct rebuild *first)
{
    struct audit_options *options = pool_alloc(1, sizeof *options);
    vec_push(&options->roots, first->root);
    vec_push(&options->roots, path_directory(first->root));
    options->known_defines = defines_of(first);
    options->knows_all_defines = true;
    if (file_head(first->wrapper_log, 1).size)
        options->traits = TRAIT_WRAPPED;
    scan_prepare(options);
    return options;
}

static bool is_left_out(const struct rebuild builds[2], const char *source, const char *name)
{
    bool in_both = strings_have_sorted(&builds[0].made, name) && strings_have_sorted(&builds[1].made, name);
    /* CMake names the object of a source above its project after that source's full path. */
    if (bookkeeping_is_intermediate(name) && !in_both)
        return true;
    return bookkeeping_is(&builds[0], source, name) || bookkeeping_is(&builds[1], source, name);
}

static void forgive_intermediates(struct comparison *out, size_t products)
{
    vec_each(difference, &out->differences)
        if (!bookkeeping_is_intermediate(difference->name))
            return;
    if (!products)
        return;
    vec_each(difference, &out->differences)
        vec_push(&out->left_out, difference->name);
    out->compared -= out->differences.count;
    out->differences.count = 0;
}

bool compare_builds(const struct rebuild builds[2], const char *source, const strings *globs,
                    struct comparison *out)
{
    const struct audit_options *options = audit_options_for(&builds[0]);
    size_t objects_compared = 0;
    strings names = {0};
    strings_append(&names, &builds[0].made);
    strings_append(&names, &builds[1].made);
    strings_sort_unique(&names);
    if (!each_glob_selects(globs, &names))
        return false;
    for (int objects = 1; objects >= 0; objects--) {
        objects_compared = out->compared;
        vec_each(name, &names) {
            if (bookkeeping_is_object(*name) != objects)
                continue;
            if (globs->count && !globs_match(globs, *name))
                continue;
            if (!globs->count && is_left_out(builds, source, *name))
                vec_push(&out->left_out, *name);
            else if (!compare_file(builds, options, *name, out))
                return false;
        }
    }
    if (!globs->count)
        forgive_intermediates(out, out->compared - objects_compared);
    vec_each(product, &out->differences)
        if (!bookkeeping_is_object(product->name))
            find_origins(out, product);
    compare_profiles(builds, &names, out);
    if (!out->compared)
        return fail("the command made nothing to compare; if the tree is already built, clean it first");
    return true;
}

const struct difference *compare_find(const struct comparison *comparison, const char *name)
{
    vec_each(difference, &comparison->differences)
        if (text_equal(difference->name, name))
            return difference;
    return NULL;
}
