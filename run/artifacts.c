#include "run/artifacts.h"

#include "common/project/globs.h"
#include "machine/identity.h"
#include "rewriter/archives/archives.h"
#include "rewriter/archives/sums.h"
#include "run/products.h"

#include <stdio.h>
#include <sys/stat.h>

bool artifacts_find(const strings *globs, const char *root, strings *files)
{
    bool found_all = true;
    vec_each(glob, globs) {
        size_t before = files->count;
        globs_expand(*glob, root, files);
        if (files->count > before)
            continue;
        fprintf(stderr, "rbpath: the artifact '%s' matches no file\n", text_printable(*glob));
        found_all = false;
    }
    strings_sort_unique(files);
    return found_all;
}

/* A file that is older than both this run and the epoch is an earlier release, and stays as it was published.
 */
bool artifacts_pin(const strings *files, const struct pins *pins, struct timespec start)
{
    struct archives_options options = {pins->epoch, .quiet = true, .keep_times = true, .is_lenient = true,
                                       .trusts_owners_beside_root = true};
    tree entries = {0};
    options.epoch.is_fallback = false; /* The run has said so. */
    /* The build may have noted the sum of what a stub has pinned, and its order then repeats. */
    options.trusts_order = pins_have(pins, ASPECT_ORDER);
    if (pins_have(pins, ASPECT_USER))
        options.builder = IDENTITY_NUMBER;
    vec_each(path, files) {
        struct stat status;
        if (lstat(*path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (products_is_new(start, status.st_ctim) || status.st_mtime >= pins->epoch.seconds ||
            sums_is_list(*path))
            tree_add(&entries, *path);
    }
    return archives_rewrite(&options, &entries) == OUTCOME_CLEAN;
}
