/* Globs on the disk. rbcc needs none of this, and its static build has no fts. */
#include "common/os/path.h"
#include "common/os/tree.h"
#include "common/project/globs.h"

#include <glob.h>
#include <sys/stat.h>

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
    glob = globs_without_anchor(glob);
    const char *fixed = path_leading(text_copy(glob, strcspn(glob, "*?[{\\")));
    add_files(path_normal(path_join(root, fixed)), root, glob, files);
}
