#include "formats/cursor.h"
#include "machine/supervisor/answers.h"
#include "machine/supervisor/contract.h"
#include "machine/supervisor/snapshots.h"

#include <errno.h>
#include <linux/magic.h>
#include <stddef.h>
#include <sys/statfs.h>
#include <unistd.h>

struct request {
    const struct caller *caller;
    bool is_older_call;
    pid_t process;
    int directory;
    struct stat status;
    off_t position;
};

/* What these hold depends on who asks, and no build takes its sources from them. */
static bool is_of_the_kernel(int directory)
{
    struct statfs system;
    if (fstatfs(directory, &system) != 0)
        return true;
    return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC;
}

/* Both calls give an inode, the next position, a length and a name. The type comes before the name in the
 * newer, and last in the older, whose numbers are as wide as a long. False if it does not fit the room. */
static bool add_entry(const struct request *request, const struct dirent64 *entry, uint32_t next,
                      struct buffer *out)
{
    const bool is_big_endian = BYTE_ORDER == BIG_ENDIAN;
    size_t word = sizeof(uint64_t), length = strlen(entry->d_name);
    if (request->is_older_call && request->caller->is_32_bit)
        word = sizeof(uint32_t);
    size_t header = 2 * word + sizeof entry->d_reclen, size = (header + length + 2 + word - 1) / word * word;
    if (out->size + size > (uint32_t)request->caller->arguments[2])
        return false;
    uint8_t *record = memset(buffer_extend(out, size), 0, size);
    number_store(record, word, is_big_endian, entry->d_ino);
    number_store(record + word, word, is_big_endian, next);
    number_store(record + 2 * word, sizeof entry->d_reclen, is_big_endian, size);
    if (request->is_older_call)
        record[size - 1] = entry->d_type;
    else
        record[header++] = entry->d_type;
    memcpy(record + header, entry->d_name, length);
    return true;
}

/* Returns what the call does, and moves the descriptor on. */
static int64_t hand_out(const struct request *request, const struct snapshot *snapshot, uint32_t index)
{
    enum { READ_AHEAD = 16 };
    struct buffer out = {0};
    uint32_t position = SNAPSHOT_END;
    for (; index < snapshot->count; index++) {
        /* In sorted order, the entries lie all over memory. */
        if (index + READ_AHEAD < snapshot->count)
            __builtin_prefetch(snapshot->entries[index + READ_AHEAD]->d_name);
        uint32_t next = snapshot->first + index + 1;
        if (index + 1 == snapshot->count)
            next = SNAPSHOT_END;
        if (!add_entry(request, snapshot->entries[index], next, &out))
            break;
        position = next;
    }
    if (!out.size && index < snapshot->count)
        return -EINVAL;
    if (!caller_write(request->caller, request->caller->arguments[1], buffer_span(&out)))
        return -EFAULT;
    if (lseek(request->directory, position, SEEK_SET) < 0)
        return -errno;
    return (int64_t)out.size;
}

static int64_t list(const struct request *request)
{
    struct snapshot *snapshot;
    if (request->position == SNAPSHOT_END)
        return 0;
    if (request->position == 0) {
        snapshot = snapshots_take(request->directory, &request->status);
        if (!snapshot)
            return -errno;
    } else {
        snapshot = snapshots_find(&request->status, request->position);
        if (!snapshot) /* An error is safer than a listing that lacks entries. */
            return -ESTALE;
    }
    snapshot->reader = request->process;
    snapshot->descriptor = (int)request->caller->arguments[0];
    if (request->position == 0)
        return hand_out(request, snapshot, 0);
    return hand_out(request, snapshot, (uint32_t)request->position - snapshot->first);
}

/* The kernel gives the errors, and serves a process that has shut others out of its memory. */
static bool can_sort(struct request *request)
{
    if (request->directory < 0 || fstat(request->directory, &request->status) != 0)
        return false;
    if (!S_ISDIR(request->status.st_mode) || is_of_the_kernel(request->directory))
        return false;
    request->position = lseek(request->directory, 0, SEEK_CUR);
    return request->position >= 0;
}

void answer_listing(const struct caller *caller, bool is_older_call)
{
    if ((int)caller->arguments[0] == CONTRACT_PROBE) {
        caller_answer(caller, 0);
        return;
    }
    struct request request = {caller, is_older_call, .process = caller->thread};
    request.directory = caller_descriptor(&request.process, (int)caller->arguments[0]);
    if (can_sort(&request)) {
        int64_t result = list(&request);
        if (result < 0)
            lseek(request.directory, request.position, SEEK_SET);
        /* A caller that a signal has taken away will ask again. */
        if (!caller_answer(caller, result))
            lseek(request.directory, request.position, SEEK_SET);
    } else {
        caller_let_pass(caller);
    }
    if (request.directory >= 0)
        close(request.directory);
}
