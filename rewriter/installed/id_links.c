#include "rewriter/installed/id_links.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char digits[] = "0123456789abcdef";

static int by_old_id(const void *a, const void *b)
{
    return strcmp(((const struct id_change *)a)->old, ((const struct id_change *)b)->old);
}

/* A path that ends in ab/cdef or ab/cdef.debug, with the new ID; or else the path itself. */
static const char *with_new_id(const id_changes *changes, const char *path)
{
    const char *directory = path_directory(path), *rest = path_base(path);
    size_t length = strspn(rest, digits);
    struct id_change sought = {text_format("%s%.*s", path_base(directory), (int)length, rest), NULL};
    const struct id_change *change = bsearch(&sought, changes->at, changes->count, sizeof sought, by_old_id);
    if (!change || strlen(path_base(directory)) != 2)
        return path;
    return text_format("%s%.2s/%s%s", path_leading(directory), change->new, change->new + 2, rest + length);
}

static bool follow(const id_changes *changes, const char *link)
{
    char target[PATH_MAX] = "";
    if (readlink(link, target, sizeof target - 1) < 0)
        return fail_errno("%s", link);
    const char *new_link = with_new_id(changes, link), *new_target = with_new_id(changes, target);
    /* A target in the link's own directory, such as cdef beside cdef.debug, has no first part. */
    if (!strchr(target, '/') && new_link != link)
        new_target = path_base(with_new_id(changes, path_join(path_directory(link), target)));
    if (!replace_symlink(link, new_target))
        return false;
    if (new_link == link)
        return true;
    if (!file_make_directories(path_directory(new_link)) || rename(link, new_link) != 0)
        return fail_errno("cannot move %s to %s", link, new_link);
    rmdir(path_directory(link));
    return true;
}

bool id_links_follow(id_changes *changes, const strings *links)
{
    if (!changes->count)
        return true;
    vec_sort(changes, by_old_id);
    vec_each(link, links)
        if (!follow(changes, *link))
            return false;
    return true;
}
