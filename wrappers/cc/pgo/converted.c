#include "wrappers/cc/pgo/converted.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/cache.h"
#include "profile/llvm.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".profdata"

enum { MOST_KEPT = 8 };

struct entry {
    const char *path;
    struct timespec used;
};

static int newest_first(const void *a, const void *b)
{
    const struct timespec *first = &((const struct entry *)a)->used,
                          *second = &((const struct entry *)b)->used;
    if (first->tv_sec != second->tv_sec)
        return ORDER(second->tv_sec, first->tv_sec);
    return ORDER(second->tv_nsec, first->tv_nsec);
}

/* A compile that is still reading an old one has it open. */
static void remove_least_used(const char *cache)
{
    VEC(struct entry) entries = {0};
    strings names = {0};
    file_list(cache, &names);
    vec_each(name, &names) {
        struct stat status;
        if (!text_ends(*name, EXTENSION))
            continue;
        if (stat(path_join(cache, *name), &status) == 0)
            vec_push(&entries, (struct entry){path_join(cache, *name), status.st_mtim});
    }
    vec_sort(&entries, newest_first);
    for (size_t i = MOST_KEPT; i < entries.count; i++)
        unlink(entries.at[i].path);
}

static int convert(const struct call *call, struct span text, const char *path)
{
    const char *fresh = text_format("%s.%d", path, getpid());
    struct recording recording;
    int descriptor = -1;
    if (recording_parse(text, NULL, &recording) && llvm_write(&recording, call->tool.path, fresh) &&
        (descriptor = open(fresh, O_RDONLY | O_CLOEXEC)) < 0)
        error_set_errno("%s", fresh);
    if (descriptor < 0 || rename(fresh, path) != 0)
        unlink(fresh);
    remove_least_used(path_directory(path));
    return descriptor;
}

int converted_open(const struct call *call)
{
    const char *cache = cache_directory(), *recorded = call->roots.settings.profile;
    struct span text;
    if (!cache || !file_map(recorded, &text))
        return -1;
    const char *path =
        text_format("%s/%s-%s" EXTENSION, cache, hash_name(text), hash_name(span_of(call->abilities.detail)));
    int descriptor = -1;
    if (llvm_is_profile(file_head(path, 8)))
        descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        futimens(descriptor, NULL);
    else
        descriptor = convert(call, text, path);
    file_unmap(text);
    if (descriptor >= 0)
        return file_inheritable(descriptor);
    error_set_place("RBCC_PROFILE: %s", recorded);
    return -1;
}
