#include "verify/preparation.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/epoch.h"
#include "common/project/globs.h"
#include "formats/archive/magic.h"

#include <elf.h>
#include <stdio.h>
#include <sys/stat.h>

static const char destination_names[] = "DESTDIR INSTALL_ROOT INSTALL_MOD_PATH --destdir";

static bool add_sibling(struct original *original, const char *given)
{
    const char *sibling = path_physical(given), *parent = path_directory(original->root);
    if (!sibling)
        return fail_errno("--with %s", given);
    if (!text_equal(path_directory(sibling), parent) || text_equal(sibling, original->root))
        return fail("--with %s: expected a directory beside the source root, in %s", given, parent);
    strings_add_once(&original->siblings, sibling);
    return true;
}

static bool find_original(struct original *original, const struct roots *roots, const char *top,
                          const strings *siblings)
{
    const char *here = path_physical(".");
    strings left_out = {0};
    if (!top || !here || !path_inside(here, top))
        return fail("run it inside the source tree, or name that with RBCC_ROOT");
    *original = (struct original){top, path_inside(here, top), .names = {0}};
    vec_each(rule, &roots->rules)
        if (rule->from[0] == '/' && path_same_file(rule->from, top))
            vec_push(&original->names, rule->from);
    strings_add_once(&original->names, top);
    vec_each(sibling, siblings)
        if (!add_sibling(original, *sibling))
            return false;
    if (!rebuild_list_original(original, &left_out))
        return false;
    vec_each(directory, &left_out)
        fprintf(stderr, "rbpath: not copying %s, a configured build directory\n", text_printable(*directory));
    return true;
}

/* Each build gets its own copy of the tree, and a directory of its own around that. */
static bool is_copied(const struct original *original, const char *path)
{
    const char *name = path + strspn(path, "${"), *rest = name + strcspn(name, "}/");
    const char *value = getenv(text_copy(name, (size_t)(rest - name)));
    if (*path == '~')
        path = path_join(text_or(getenv("HOME"), "/"), path + strspn(path, "~/"));
    else if (*path == '$' && value && !text_after(name, "PWD"))
        path = text_format("%s%s", value, rest + (*rest == '}'));
    if (*path != '/')
        return !text_after(path_normal(path_join(original->inside, path)), "../../");
    vec_each(root, &original->names)
        if (path_inside(path_normal(path), *root))
            return true;
    vec_each(sibling, &original->siblings)
        if (path_inside(path_normal(path), *sibling))
            return true;
    return false;
}

static bool check_destination(const struct original *original, const char *name, const char *value)
{
    if (!*value || is_copied(original, value))
        return true;
    /* A script's words are split at spaces, which a name of the root may have. */
    vec_each(root, &original->names)
        if (text_after(*root, text_format("%s ", value)))
            return true;
    return fail("%s names %s, outside the tree, so what is installed there could not be compared; install "
                "inside, as into \"$PWD/stage\"",
                name, value);
}

static bool check_destinations(const struct rebuilder *rebuilder)
{
    strings words = strings_split(strings_join(&rebuilder->command, " "), " \t\n;&\"'"),
            names = strings_split(destination_names, " ");
    bool cmake_installs = false;
    vec_each(name, &names)
        if (!check_destination(&rebuilder->original, *name, text_or(getenv(*name), "")))
            return false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = text_or(words.at[i], ""), *name = text_copy(word, strcspn(word, "="));
        const char *value = text_after(word + strlen(name), "=");
        cmake_installs |= text_equal(word, "--install");
        if (!text_among(name, destination_names) && !(cmake_installs && text_equal(name, "--prefix")))
            continue;
        if (!text_or(value, "")[0] && i + 1 < words.count)
            value = words.at[i + 1];
        if (!check_destination(&rebuilder->original, name, text_or(value, "")))
            return false;
    }
    return true;
}

bool preparation_make(struct rebuilder *rebuilder, const struct roots *roots, const char *top,
                      const strings *siblings)
{
    if (!find_original(&rebuilder->original, roots, top, siblings) || !check_destinations(rebuilder))
        return false;
    const char *scratch = file_temporary_directory();
    if (!scratch)
        return false;
    rebuilder->scratch = rebuilder->machine.scratch = path_physical(scratch);
    rebuilder->machine.source_size = rebuilder->original.size;
    if (path_inside(rebuilder->scratch, rebuilder->original.root))
        return fail("TMPDIR is inside the source tree; point it elsewhere");
    return true;
}

bool preparation_is_tracked(const char *root, const char *name)
{
    const char *path = path_normal(path_join(root, name)), *top = epoch_checkout(path_directory(path));
    if (!top)
        top = epoch_checkout(root);
    return top && checkout_tracking(top, path) == TRACKS_IT;
}

/* An archive may have come with the source. One that is newer than the build's own description has not. */
static bool is_newer_than_build_files(const char *root, const char *path)
{
    strings names = strings_split("Makefile GNUmakefile makefile CMakeLists.txt meson.build", " ");
    struct stat file, build;
    bool has_any = false;
    if (stat(path, &file) != 0)
        return false;
    vec_each(name, &names) {
        if (stat(path_join(root, *name), &build) != 0)
            continue;
        if (file.st_mtime < build.st_mtime ||
            (file.st_mtime == build.st_mtime && file.st_mtim.tv_nsec <= build.st_mtim.tv_nsec))
            return false;
        has_any = true;
    }
    return has_any;
}

static bool looks_built(const char *root, const char *name)
{
    const char *path = path_join(root, name);
    struct span head = file_head(path, 512);
    if ((*name == '.' && name[1] != '.') ||
        strstr(name, "node_modules/")) /* Tools that were installed into the tree. */
        return false;
    if (span_starts(head, ELFMAG) || span_starts(head, "!<arch>"))
        return true;
    const struct format *format = magic_format(head);
    if (!format || span_starts(head, "#!") ||
        !text_among(format->name, "tar zip cpio gzip xz zstd bzip2 rpm SquashFS"))
        return false;
    return is_newer_than_build_files(root, path);
}

bool preparation_check_stale(const struct rebuilder *rebuilder, const struct rebuild *build,
                             const strings *globs)
{
    strings stale = {0};
    vec_each(name, &build->untouched) {
        bool is_product = looks_built(rebuilder->original.root, *name);
        if (globs->count)
            is_product = globs_match(globs, *name) || (is_product && text_ends(*name, ".o"));
        if (is_product && !preparation_is_tracked(rebuilder->original.root, *name))
            vec_push(&stale, *name);
    }
    if (!stale.count)
        return true;
    return fail("the command did not make %s again (%s in all), so nothing is known about it; start from a "
                "clean tree, or name what is shipped with --artifact",
                stale.at[0], text_counted(stale.count, "such file"));
}
