#include "release/subjects.h"

#include "common/base/checksum.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/epoch.h"
#include "common/project/globs.h"

#include <sys/stat.h>

struct copy_order subjects_order_copy(const struct release *release, const char *root)
{
    bool is_from_commit = aspects_have(release->pins, ASPECT_SOURCE) && release->commit;
    const char *top = epoch_checkout(root);
    struct copy_order order = {.epoch = (time_t)release->epoch,
                               .is_as_it_is = !is_from_commit,
                               .stands_for_git = is_from_commit,
                               .tags = &release->tags};
    strings_append(&order.directories, &release->empty_directories);
    vec_each(input, &release->inputs)
        vec_push(&order.inputs, globs_literal(input->name));
    /* A build that found them in the tree would make nothing. */
    vec_each(subject, &release->artifacts)
        if (!top || checkout_tracking(top, path_join(root, subject->name)) != TRACKS_IT)
            vec_push(&order.left_out, path_normal(path_join(root, subject->name)));
    return order;
}

const char *subjects_file_inside(const char *directory, const char *name)
{
    const char *path = path_physical(path_join(directory, name));
    struct stat status;
    return path && path_inside(path, directory) && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path
                                                                                                       : NULL;
}

bool subjects_has_hash(const char *path, const struct release_file *subject)
{
    return path && text_equal(text_or(checksum_of_file(CHECKSUM_SHA256, path), ""), subject->sha256);
}

struct subjects_result subjects_compare(const struct release *release, const char *root,
                                        struct timespec start)
{
    struct subjects_result result = {0};
    vec_each(subject, &release->artifacts) {
        const char *path = subjects_file_inside(root, subject->name);
        struct stat status;
        if (!path || stat(path, &status) != 0 || !file_changed_since(start, status.st_ctim))
            vec_push(&result.missing, subject->name);
        else if (!subjects_has_hash(path, subject))
            vec_push(&result.differing, subject->name);
    }
    return result;
}
