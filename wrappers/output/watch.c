#include "wrappers/output/watch.h"

#include "common/os/path.h"

#include <sys/stat.h>
#include <time.h>

struct watch {
    strings paths;
    struct stat *before;
};

static bool look(const char *path, struct stat *status)
{
    bool stream = text_after(path, "/dev/std") || path_inside(path, "/dev/fd") || path_inside(path, "/proc");
    if (!stream && stat(path, status) == 0 && S_ISREG(status->st_mode))
        return true;
    *status = (struct stat){0};
    return false;
}

bool watch_can_see(const char *path)
{
    return look(path, &(struct stat){0});
}

/* A second write within one tick of the file system's clock would leave no trace. */
static void wait_for_next_tick(struct timespec changed)
{
    struct timespec now;
    while (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && now.tv_sec == changed.tv_sec &&
           (now.tv_nsec == changed.tv_nsec || !changed.tv_nsec))
        nanosleep(&(struct timespec){0, 1000000}, NULL);
}

struct watch *watch_start(const strings *paths)
{
    struct watch *watch = pool_alloc(1, sizeof *watch);
    *watch = (struct watch){*paths, pool_alloc(paths->count, sizeof *watch->before)};
    for (size_t i = 0; i < paths->count; i++)
        if (look(paths->at[i], &watch->before[i]))
            wait_for_next_tick(watch->before[i].st_ctim);
    return watch;
}

strings watch_written(const struct watch *watch)
{
    strings changed = {0};
    for (size_t i = 0; i < watch->paths.count; i++) {
        const struct stat *before = &watch->before[i];
        struct stat after;
        if (!look(watch->paths.at[i], &after))
            continue;
        if (after.st_ino != before->st_ino || after.st_ctim.tv_sec != before->st_ctim.tv_sec ||
            after.st_ctim.tv_nsec != before->st_ctim.tv_nsec)
            strings_add_once(&changed, watch->paths.at[i]);
    }
    return changed;
}
