#include "wrappers/aside.h"

#include "common/cache.h"
#include "common/error.h"
#include "common/hash.h"
#include "common/path.h"
#include "wrappers/spelling.h"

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
static int lock_names(const profiled_sources *sources)
{
    const char *cache = cache_directory(NULL);
    int lock = cache ? open(path_join(cache, "profile-locks"), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    VEC(off_t) bytes = {0};
    vec_each(source, sources) {
        const char *directory = path_physical(path_directory(source->stem));
        vec_push(
            &bytes,
            (off_t)(hash_bytes(span_of(path_join(directory ? directory : "", path_base(source->stem)))) >>
                    2));
    }
    vec_sort(&bytes, ascending);
    vec_each(byte, &bytes)
        if (lock >= 0)
            fcntl(lock, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = *byte, .l_len = 1});
    return lock;
}

static void recover(const char *stem)
{
    const char *counts = text_format("%s.gcda", stem), *notes = text_format("%s.gcno", stem);
    char target[sizeof SPELLING_ALIASES] = "";
    if (readlink(counts, target, sizeof target - 1) > 0 && text_equal(target, SPELLING_ALIASES))
        unlink(counts);
    /* Counts that are there now come from a later training. */
    if (path_exists(counts))
        unlink(kept_name(counts));
    else
        rename(kept_name(counts), counts);
    rename(kept_name(notes), notes);
}

void aside_begin(struct asides *asides, const profiled_sources *sources)
{
    *asides = (struct asides){.lock = sources->count ? lock_names(sources) : -1};
    vec_each(source, sources)
        recover(source->stem);
}

bool aside_move(struct asides *asides, const char *path)
{
    if (strings_contain(&asides->moved, path))
        return fail("two sources share %s; compile them separately", path);
    if (rename(path, kept_name(path)) != 0 && errno != ENOENT)
        return fail_errno("cannot move %s aside", path);
    vec_push(&asides->moved, path);
    return true;
}

void aside_guard(struct asides *asides, const char *path)
{
    if (link(path, kept_name(path)) == 0)
        vec_push(&asides->guarded, path);
}

void aside_end(const struct asides *asides)
{
    vec_each(path, &asides->moved)
        if (rename(kept_name(*path), *path) != 0)
            unlink(*path);
    vec_each(path, &asides->guarded)
        if (path_exists(*path) || rename(kept_name(*path), *path) != 0)
            unlink(kept_name(*path));
    if (asides->lock >= 0)
        close(asides->lock);
}
