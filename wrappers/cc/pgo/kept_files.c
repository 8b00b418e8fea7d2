#include "wrappers/cc/pgo/kept_files.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/path.h"
#include "common/project/cache.h"
#include "wrappers/tool/alias.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char *kept_name(const char *path)
{
    return text_format("%s.rbcc-kept", path);
}

static int ascending(const void *a, const void *b)
{
    return ORDER(*(const off_t *)a, *(const off_t *)b);
}

/* Each name has a byte in one file of the cache, so the build directory gets no lock files. */
static bool lock_names(struct kept_files *kept, const profiled_sources *sources)
{
    const char *cache = cache_directory();
    if (!cache)
        return false;
    const char *path = path_join(cache, "profile-locks");
    if ((kept->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return fail_errno("%s", path);
    VEC(off_t) bytes = {0};
    vec_each(source, sources) {
        const char *directory = path_physical(path_directory(source->stem));
        vec_push(
            &bytes,
            (off_t)(hash_bytes(span_of(path_join(text_or(directory, ""), path_base(source->stem)))) >> 2));
    }
    vec_sort(&bytes, ascending);
    vec_each(byte, &bytes)
        if (fcntl(kept->lock, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = *byte, .l_len = 1}) !=
            0)
            return fail_errno("cannot lock %s", path);
    return true;
}

static void recover(const char *stem)
{
    const char *counts = text_format("%s.gcda", stem), *notes = text_format("%s.gcno", stem);
    char target[sizeof ALIAS_START] = "";
    if (readlink(counts, target, sizeof target - 1) > 0 && text_equal(target, ALIAS_START))
        unlink(counts);
    /* Counts that are there now come from a later training. */
    if (path_exists(counts))
        unlink(kept_name(counts));
    else
        rename(kept_name(counts), counts);
    rename(kept_name(notes), notes);
}

bool kept_files_begin(struct kept_files *kept, const profiled_sources *sources)
{
    *kept = (struct kept_files){.lock = -1};
    if (sources->count && !lock_names(kept, sources))
        return false;
    vec_each(source, sources)
        recover(source->stem);
    return true;
}

bool kept_files_move(struct kept_files *kept, const char *path)
{
    if (strings_contain(&kept->moved, path))
        return fail("two sources share %s; compile them separately", path);
    if (rename(path, kept_name(path)) != 0 && errno != ENOENT)
        return fail_errno("cannot move %s aside", path);
    vec_push(&kept->moved, path);
    return true;
}

void kept_files_guard(struct kept_files *kept, const char *path)
{
    if (link(path, kept_name(path)) == 0)
        vec_push(&kept->guarded, path);
}

void kept_files_end(const struct kept_files *kept)
{
    vec_each(path, &kept->moved)
        if (rename(kept_name(*path), *path) != 0)
            unlink(*path);
    vec_each(path, &kept->guarded)
        if (path_exists(*path) || rename(kept_name(*path), *path) != 0)
            unlink(kept_name(*path));
    if (kept->lock >= 0)
        close(kept->lock);
}
