/* A snapshot is the sorted listing that a directory had when a program began to read it. To sort again at
 * each call would skip entries while the directory is emptied.
 *
 * Each entry of each snapshot has a position of its own, and that of the next entry is kept as the
 * descriptor's offset. So telldir, seekdir, dup and fork work, and the supervisor holds no directory open. */
#ifndef RBCC_MACHINE_SUPERVISOR_SNAPSHOTS_H
#define RBCC_MACHINE_SUPERVISOR_SNAPSHOTS_H

#include "common/base/text.h"

#include <dirent.h>
#include <stdint.h>
#include <sys/stat.h>

/* The position after the last entry. All positions fit a 32-bit program's. */
enum { SNAPSHOT_END = INT32_MAX };

struct snapshot {
    struct snapshot *older;
    dev_t device;
    ino_t inode;
    uint32_t first, count; /* `first` is the position of its first entry. */
    pid_t reader, thread;  /* Who read it last, and through which descriptor. */
    int descriptor;
    size_t size;
    char *records;
    const struct dirent64 **entries;
};

/* Reads the directory from the descriptor's offset. NULL, with errno set, on failure. */
struct snapshot *snapshots_take(int directory, const struct stat *status);
/* NULL if no snapshot of that directory has the position. */
struct snapshot *snapshots_find(const struct stat *status, off_t position);

#endif
