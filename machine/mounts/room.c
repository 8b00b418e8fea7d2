#include "machine/mounts/room.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/project/link_directory.h"

#include <sys/mount.h>
#include <sys/stat.h>

/* An outer run's room must not be covered, and it is the only kind that has files in it. */
static const char *free_place(const char *parent)
{
    for (unsigned depth = 1;; depth++) {
        const char *place = text_format("%s/room-%u", parent, depth);
        strings names = {0};
        if (!file_make_directories(place) || !file_list(place, &names))
            return NULL;
        if (!names.count)
            return place;
    }
}

const char *room_of(struct pins *pins)
{
    if (pins->room)
        return pins->room;
    const char *parent = link_directory_home(getenv("RBCC_ROOT"));
    if (!parent)
        return NULL;
    const char *place = free_place(parent);
    if (!place)
        return NULL;
    if (mount("rbcc", place, "tmpfs", MS_NOSUID, "mode=755") != 0) {
        error_set_errno("cannot mount a directory in memory on %s", place);
        return NULL;
    }
    return pins->room = place;
}

bool room_cover(struct pins *pins, const char *path, struct span contents, mode_t mode)
{
    if (!room_of(pins))
        return false;
    const char *cover = path_join(pins->room, hash_name(span_of(path)));
    if (!file_write(cover, contents))
        return false;
    if (chmod(cover, mode) != 0)
        return fail_errno("%s", cover);
    if (!namespace_bind(cover, path))
        return false;
    /* A write would be lost with the room, so it must fail. */
    if (mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID, NULL) != 0)
        return fail_errno("cannot protect %s", path);
    return true;
}
