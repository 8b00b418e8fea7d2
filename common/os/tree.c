#include "common/os/tree.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_failure(tree *entries, const char *path, int cause, bool named)
{
    vec_push(entries,
             (struct tree_entry){path, text_format("%s: %s", path, strerror(cause)), .named = named});
}

static void add(tree *entries, const FTSENT *entry, size_t inside)
{
    const char *path = text_format("%s", entry->fts_path);
    const struct stat *status = entry->fts_statp;
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    switch (entry->fts_info) {
    case FTS_DP:
        break;
    case FTS_DNR: /* It was listed already, as the last entry. */
        entries->at[entries->count - 1].error = text_format("%s: %s", path, strerror(entry->fts_errno));
        break;
    case FTS_NS:
    case FTS_ERR:
        add_failure(entries, path, entry->fts_errno, named);
        break;
    case FTS_SLNONE:
        add_failure(entries, path, ENOENT, named);
        break;
    default:
        vec_push(entries, (struct tree_entry){path,
                                              NULL,
                                              status->st_mode,
                                              status->st_dev,
                                              status->st_ino,
                                              status->st_nlink,
                                              {status->st_atim, status->st_mtim},
                                              inside,
                                              named});
    }
}

void tree_add(tree *entries, const char *path)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk) {
        add_failure(entries, path, errno, true);
        return;
    }
    for (const FTSENT *entry; errno = 0, (entry = fts_read(walk));)
        add(entries, entry, strlen(path) - text_ends(path, "/"));
    if (errno)
        add_failure(entries, path, errno, true);
    fts_close(walk);
}
