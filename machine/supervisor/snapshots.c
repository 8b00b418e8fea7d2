#include "machine/supervisor/snapshots.h"

#include "machine/supervisor/tracee.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STEP = 1 << 15, SPARE_ROOM = 1 << 20, MOST_KEPT_UNUSED = 256 };

/* Snapshots outlive every pool scope, so they come from malloc. */
static struct {
    struct snapshot *newest;
    uint32_t next_position;
    size_t size, size_after_sweep;
} store = {.next_position = 1};

/* Some programs pass over the first two entries, and take them for these. */
static int rank_of(const char *name)
{
    if (name[0] != '.')
        return 2;
    if (!name[1])
        return 0;
    return 1 + (name[1] != '.' || name[2]);
}

/* The first bytes of the name stand beside each entry, so that most comparisons need not follow its pointer.
 */
struct keyed {
    uint64_t key;
    const struct dirent64 *entry;
};

static struct keyed keyed_of(const struct dirent64 *entry)
{
    const char *name = entry->d_name;
    uint64_t key = (uint64_t)rank_of(name);
    for (size_t i = 1; i < sizeof key; i++) {
        key = key << 8 | (uint8_t)*name;
        name += *name != '\0';
    }
    return (struct keyed){key, entry};
}

static int by_name(const void *a, const void *b)
{
    const struct keyed *one = a, *two = b;
    if (one->key != two->key)
        return ORDER(one->key, two->key);
    return strcmp(one->entry->d_name, two->entry->d_name);
}

static bool read_records(int directory, struct snapshot *snapshot)
{
    size_t room = 0;
    for (long got = 1; got; snapshot->size += (size_t)got) {
        if (snapshot->size + STEP > room) {
            char *larger = realloc(snapshot->records, room = 2 * snapshot->size + STEP);
            if (!larger)
                return false;
            snapshot->records = larger;
        }
        got = syscall(SYS_getdents64, directory, snapshot->records + snapshot->size, STEP);
        if (got < 0)
            return false;
    }
    char *fitted = realloc(snapshot->records, snapshot->size + 1);
    if (fitted)
        snapshot->records = fitted;
    return true;
}

static bool sort_entries(struct snapshot *snapshot)
{
    VEC(struct keyed) keys = {0};
    for (size_t at = 0; at < snapshot->size;) {
        const struct dirent64 *entry = (const struct dirent64 *)(snapshot->records + at);
        vec_push(&keys, keyed_of(entry));
        at += entry->d_reclen;
    }
    vec_sort(&keys, by_name);
    snapshot->count = (uint32_t)keys.count;
    snapshot->entries = calloc(keys.count + 1, sizeof(const struct dirent64 *));
    for (size_t i = 0; snapshot->entries && i < keys.count; i++)
        snapshot->entries[i] = keys.at[i].entry;
    return snapshot->entries;
}

static void discard(struct snapshot *snapshot)
{
    free(snapshot->records);
    free(snapshot->entries);
    free(snapshot);
}

static bool is_of(const struct snapshot *snapshot, const struct stat *status)
{
    return snapshot->device == status->st_dev && snapshot->inode == status->st_ino;
}

static bool has_position(const struct snapshot *snapshot, off_t position)
{
    return position >= snapshot->first && position - snapshot->first < snapshot->count;
}

/* A program that reads a directory again leaves its earlier snapshot of it behind. */
static bool is_superseded(const struct snapshot *snapshot)
{
    for (const struct snapshot *newer = store.newest; newer != snapshot; newer = newer->older)
        if (newer->inode == snapshot->inode && newer->reader == snapshot->reader &&
            newer->descriptor == snapshot->descriptor)
            return true;
    return false;
}

static bool is_in_use(const struct snapshot *snapshot)
{
    struct stat status;
    if (stat(text_format("/proc/%d/fd/%d", snapshot->reader, snapshot->descriptor), &status) != 0 ||
        !is_of(snapshot, &status))
        return false;
    off_t position = tracee_number(snapshot->reader, text_format("fdinfo/%d", snapshot->descriptor), "pos:");
    return has_position(snapshot, position) || !is_superseded(snapshot);
}

/* The newest stay in any case, since their descriptors may have gone to another process. */
static void sweep(void)
{
    size_t kept = 0;
    store.size = 0;
    for (struct snapshot **link = &store.newest; *link;) {
        struct snapshot *snapshot = *link;
        bool is_recent = kept < MOST_KEPT_UNUSED && store.size < SPARE_ROOM;
        if (is_recent || is_in_use(snapshot)) {
            store.size += sizeof *snapshot + snapshot->size;
            kept++;
            link = &snapshot->older;
        } else {
            *link = snapshot->older;
            discard(snapshot);
        }
    }
    store.size_after_sweep = store.size;
}

struct snapshot *snapshots_take(int directory, const struct stat *status)
{
    if (store.size > 2 * store.size_after_sweep + SPARE_ROOM)
        sweep();
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    if (!read_records(directory, snapshot) || !sort_entries(snapshot)) {
        int cause = errno;
        discard(snapshot);
        errno = cause;
        return NULL;
    }
    if (snapshot->count >= SNAPSHOT_END - store.next_position)
        store.next_position = 1;
    snapshot->first = store.next_position;
    snapshot->device = status->st_dev;
    snapshot->inode = status->st_ino;
    snapshot->older = store.newest;
    store.newest = snapshot;
    store.next_position += snapshot->count;
    store.size += sizeof *snapshot + snapshot->size;
    return snapshot;
}

struct snapshot *snapshots_find(const struct stat *status, off_t position)
{
    struct snapshot *snapshot = store.newest;
    while (snapshot && !(is_of(snapshot, status) && has_position(snapshot, position)))
        snapshot = snapshot->older;
    return snapshot;
}
