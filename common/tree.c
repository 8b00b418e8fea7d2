#include "common/tree.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"

#include <sys/stat.h>

static void add(tree *entries, const char *path, bool named)
{
    struct stat status = {0};
    strings names = {0};
    bool read = ((named ? stat : lstat)(path, &status) == 0 || fail_errno("%s", path)) &&
                (!S_ISDIR(status.st_mode) || file_list(path, &names));
    vec_push(entries, (struct tree_entry){path, read ? NULL : text_format("%s", error_text()), status.st_mode,
                                          status.st_dev, status.st_ino, status.st_nlink, named});
    vec_each(name, &names)
        add(entries, path_join(path, *name), false);
}

void tree_add(tree *entries, const char *path)
{
    add(entries, path, true);
}
