#include "machine/source/slot.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_directory(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void clear_earlier(const char *store, const char *prefix)
{
    strings names = {0};
    file_list(store, &names);
    vec_each(name, &names) {
        int lock = text_after(*name, prefix) ? open_directory(path_join(store, *name)) : -1;
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
            file_remove_tree(path_join(store, *name));
        close(lock);
    }
}

/* The store is locked, so that no other run takes a new slot for an abandoned one. */
static bool take_in(struct slot *slot, const char *store, const char *original)
{
    const char *prefix = text_format("%s-", hash_name(span_of(original)));
    if (!store || path_inside(store, original) || !file_make_directories(store) ||
        !(store = path_physical(store)) || path_inside(store, original))
        return false;
    char *own = text_format("%s/%sXXXXXX", store, prefix);
    int whole = open_directory(store);
    flock(whole, LOCK_EX);
    clear_earlier(store, prefix);
    bool is_taken =
        mkdtemp(own) && (slot->lock = open_directory(own)) >= 0 && flock(slot->lock, LOCK_EX) == 0;
    close(whole);
    if (is_taken)
        slot->own = own;
    return is_taken;
}

/* TMPDIR comes last, since it is often small, and a build may clear it. */
bool slot_take(struct slot *slot, const char *original)
{
    const char *cache = text_or(getenv("XDG_CACHE_HOME"), "");
    if (!(*cache == '/' && take_in(slot, path_join(cache, "rbcc/copies"), original)) &&
        !take_in(slot, file_private_directory("/var/tmp", "rbcc-copies", true), original) &&
        !take_in(slot, file_private_directory(file_temporary_root(), "rbcc-copies", true), original))
        return fail("there is no writable directory for a copy of the source; set XDG_CACHE_HOME");
    chmod(slot->own, S_IRWXU);
    slot->parent = path_join(slot->own, "parent");
    return file_make_directories(slot->parent) && file_write(path_join(slot->parent, SLOT_MARK), span_of(""));
}

static bool is_ours(const char *parent)
{
    strings names = {0};
    return mount_point_is_temporary(parent) || path_exists(path_join(parent, SLOT_MARK)) ||
           (file_list(parent, &names) && !names.count);
}

/* The run before may remove the mark while this one waits for it. */
bool slot_take_in_place(struct slot *slot, const char *place)
{
    const char *parent = path_directory(place), *mark = path_join(parent, SLOT_MARK);
    if (mount_points_hold(&slot->held, parent) != MOUNT_POINT_READY)
        return false;
    if (!is_ours(parent))
        return fail("there are no namespaces here, so the copy must lie in %s itself, which holds other "
                    "files; move them away",
                    parent);
    for (;; close(slot->lock)) {
        if ((slot->lock = open(mark, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644)) < 0)
            return fail_errno("%s", mark);
        if (flock(slot->lock, LOCK_EX | LOCK_NB) != 0) {
            fprintf(stderr, "rbpath: waiting for another run, which has %s\n", text_printable(place));
            if (flock(slot->lock, LOCK_EX) != 0)
                return fail_errno("%s", mark);
        }
        if (path_same_file(mark, file_descriptor_name(slot->lock)))
            break;
    }
    slot->parent = parent;
    file_empty_directory(parent, SLOT_MARK);
    return true;
}

void slot_release(const struct slot *slot, bool keeps_files)
{
    if (!keeps_files && slot->own)
        file_remove_tree(slot->own);
    if (!keeps_files && slot->parent && !slot->own) {
        file_empty_directory(slot->parent, SLOT_MARK);
        unlink(path_join(slot->parent, SLOT_MARK));
    }
    if (slot->parent)
        close(slot->lock);
    mount_points_release(&slot->held);
}
