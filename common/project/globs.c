#include "common/project/globs.h"

#include "common/os/path.h"
#include "common/os/tree.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

static const char *without_anchor(const char *glob)
{
    if (text_after(glob, "./"))
        return glob + 2;
    return glob + (*glob == '/');
}

static bool matches_plainly(const char *glob, const char *name)
{
    if (text_after(glob, "**/") && matches_plainly(glob + strlen("**/"), name))
        return true;
    if (text_ends(glob, "/"))
        glob = text_format("%s*", glob);
    return fnmatch(glob, name, FNM_LEADING_DIR) == 0;
}

static bool matches(const char *glob, const char *name, unsigned *budget)
{
    if (matches_plainly(glob, name))
        return true;
    /* A ** between slashes stands for no directory too. */
    const char *gap = strstr(glob, "/**/");
    if (gap && matches_plainly(text_format("%.*s%s", (int)(gap - glob), glob, gap + strlen("/**")), name))
        return true;
    const char *close = strchr(glob, '}');
    const char *open = NULL;
    if (close)
        open = memrchr(glob, '{', (size_t)(close - glob));
    for (const char *at = open; at && at < close && *budget;) {
        size_t length = strcspn(++at, ",}");
        --*budget;
        if (matches(text_format("%.*s%.*s%s", (int)(open - glob), glob, (int)length, at, close + 1), name,
                    budget))
            return true;
        at += length;
    }
    return false;
}

bool globs_match(const strings *globs, const char *name)
{
    enum { MOST_ALTERNATIVES = 4096 };
    vec_each(glob, globs)
        if (matches(without_anchor(*glob), name, &(unsigned){MOST_ALTERNATIVES}))
            return true;
    return false;
}

const char *globs_literal(const char *name)
{
    struct buffer pattern = {0};
    for (; *name; name++) {
        if (strchr("*?[\\", *name))
            buffer_byte(&pattern, '\\');
        buffer_byte(&pattern, *name);
    }
    return buffer_string(&pattern);
}

static void add_files(const char *path, const char *root, const char *glob, strings *files)
{
    tree entries = {0};
    if (path_exists(path))
        tree_add(&entries, path);
    vec_each(entry, &entries) {
        if (S_ISDIR(entry->mode))
            continue;
        if (!glob || globs_match(&(strings){&glob, 1, 1}, path_inside(entry->path, root)))
            vec_push(files, entry->path);
    }
}

/* Outside the root, a * stays in one directory, or a glob for the packages in .. would search the whole home.
 */
static void expand_outside(const char *pattern, strings *files)
{
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *directory = path_physical(path_directory(path));
        add_files(path_join(directory ? directory : path_directory(path), path_base(path)), NULL, NULL,
                  files);
    }
    globfree(&found);
}

void globs_expand(const char *glob, const char *root, strings *files)
{
    if (path_inside(glob, root))
        glob = path_inside(glob, root);
    if (text_after(glob, "../") || glob[0] == '/') {
        size_t before = files->count;
        expand_outside(path_join(globs_literal(root), glob), files);
        if (files->count > before || glob[0] != '/')
            return;
    }
    glob = without_anchor(glob);
    const char *fixed = path_leading(text_copy(glob, strcspn(glob, "*?[{\\")));
    add_files(path_normal(path_join(root, fixed)), root, glob, files);
}

strings globs_from_root(const char *glob, const char *root)
{
    strings globs = {0};
    vec_push(&globs, glob);
    if (!root || glob[0] != '/')
        return globs;
    for (const char *end = glob; (end = strchr(end + 1, '/'));)
        if (path_same_file(text_copy(glob, (size_t)(end - glob)), root))
            vec_push(&globs, end + 1);
    return globs;
}
