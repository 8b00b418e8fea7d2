/* The supervisor cannot move another process's descriptor. So it writes the entries into the caller's buffer,
 * turns the call into the lseek that moves past them, and then gives the result that a listing would. */
#include "formats/cursor.h"
#include "machine/supervisor/answers.h"
#include "machine/supervisor/snapshots.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

struct listing {
    struct tracee *tracee;
    bool is_older_call;
    int descriptor;
    const char *link; /* The descriptor's name in /proc. */
    struct stat status;
    off_t position;
};

/* What these hold depends on who asks, and no build takes its sources from them. */
static bool is_of_the_kernel(const char *directory)
{
    struct statfs system;
    return statfs(directory, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

/* Both calls give an inode, the next position, a length and a name. The type comes before the name in the
 * newer, and last in the older, whose numbers are as wide as a long. False if it does not fit the room. */
static bool add_entry(const struct listing *listing, const struct dirent64 *entry, uint32_t next, size_t room,
                      struct buffer *out)
{
    size_t word = listing->is_older_call ? listing->tracee->entry.processor->word : sizeof(uint64_t);
    size_t length = strlen(entry->d_name), header = 2 * word + sizeof entry->d_reclen;
    size_t size = (header + length + 2 + word - 1) / word * word;
    if (out->size + size > room)
        return false;
    uint8_t *record = memset(buffer_extend(out, size), 0, size);
    number_store(record, word, false, entry->d_ino);
    number_store(record + word, word, false, next);
    number_store(record + 2 * word, sizeof entry->d_reclen, false, size);
    record[listing->is_older_call ? size - 1 : header++] = entry->d_type;
    memcpy(record + header, entry->d_name, length);
    return true;
}

static void end_seek(struct tracee *tracee, struct registers *registers)
{
    int64_t result = registers_result(registers);
    *registers = tracee->entry;
    registers_set(registers, REGISTER_RESULT, (uint64_t)(result < 0 ? result : tracee->kept));
    registers_write(tracee->id, registers);
}

static void seek(struct tracee *tracee, uint32_t position, size_t size)
{
    struct registers registers = tracee->entry;
    registers_set(&registers, REGISTER_ARGUMENT + 1, position);
    registers_set(&registers, REGISTER_ARGUMENT + 2, SEEK_SET);
    registers_divert(tracee->id, registers, registers_number_of(&registers, "lseek"));
    tracee->kept = (int64_t)size;
    tracee->ending = end_seek;
}

static void hand_out(const struct listing *listing, const struct snapshot *snapshot, uint32_t index)
{
    enum { READ_AHEAD = 16 };
    struct tracee *tracee = listing->tracee;
    struct buffer out = {0};
    uint32_t position = SNAPSHOT_END, room = (uint32_t)tracee_argument(tracee, 2);
    for (; index < snapshot->count; index++) {
        /* In sorted order, the entries lie all over memory. */
        if (index + READ_AHEAD < snapshot->count)
            __builtin_prefetch(snapshot->entries[index + READ_AHEAD]->d_name);
        uint32_t next = index + 1 == snapshot->count ? SNAPSHOT_END : snapshot->first + index + 1;
        if (!add_entry(listing, snapshot->entries[index], next, room, &out))
            break;
        position = next;
    }
    if (!out.size && index < snapshot->count)
        tracee_answer(tracee, -EINVAL);
    else if (!tracee_write(tracee, tracee_argument(tracee, 1), buffer_string(&out), out.size))
        tracee_answer(tracee, -EFAULT);
    else
        seek(tracee, position, out.size);
}

/* NULL, with errno set, on failure. */
static struct snapshot *take_snapshot(const struct listing *listing)
{
    int directory = open(listing->link, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return NULL;
    struct snapshot *snapshot = snapshots_take(directory, &listing->status);
    int cause = errno;
    close(directory);
    errno = cause;
    return snapshot;
}

static void list(const struct listing *listing)
{
    struct tracee *tracee = listing->tracee;
    off_t position = listing->position;
    struct snapshot *snapshot =
        position ? snapshots_find(&listing->status, position) : take_snapshot(listing);
    if (snapshot) {
        if (!position || snapshot->thread != tracee->id)
            snapshot->reader = (pid_t)tracee_number(tracee->id, "status", "\nTgid:");
        snapshot->thread = tracee->id;
        snapshot->descriptor = listing->descriptor;
        hand_out(listing, snapshot, position ? (uint32_t)position - snapshot->first : 0);
    } else if (position == SNAPSHOT_END) {
        tracee_answer(tracee, 0);
    } else if (position) { /* An error is safer than a listing that lacks entries. */
        runs_tell(tracee->run, EVENT_UNREACHED,
                  text_format("a listing that %s took over from another process", tracee->image->name));
        tracee_answer(tracee, -ESTALE);
    } else if (errno != ENOENT) { /* The kernel lists it, and goes on from positions of its own. */
        runs_tell(tracee->run, EVENT_UNREACHED,
                  text_format("a listing by %s: %s", tracee->image->name, strerror(errno)));
    }
}

/* Where this gives no answer, the kernel gives the error. */
static void answer_either(struct tracee *tracee, bool is_older_call)
{
    struct listing listing = {tracee, is_older_call, .descriptor = (int)tracee_argument(tracee, 0)};
    listing.link = text_format("/proc/%d/fd/%d", tracee->id, listing.descriptor);
    listing.position = tracee_number(tracee->id, text_format("fdinfo/%d", listing.descriptor), "pos:");
    if (listing.position < 0 || stat(listing.link, &listing.status) != 0) {
        tracee_report_if_shut(tracee);
        return;
    }
    if (!S_ISDIR(listing.status.st_mode) || is_of_the_kernel(listing.link))
        return;
    if (!listing.position && runs_ask(tracee->run, TERM_NOTES_FILES))
        runs_tell(tracee->run, EVENT_LISTED, text_or(tracee_absolute(tracee, listing.descriptor, "."), "/"));
    if (runs_ask(tracee->run, TERM_ORDER))
        list(&listing);
}

void answer_listing(struct stop *stop)
{
    answer_either(stop->tracee, false);
}

void answer_older_listing(struct stop *stop)
{
    answer_either(stop->tracee, true);
}

static void pose_as_network(struct tracee *tracee, struct registers *registers)
{
    if (registers_result(registers) == 0)
        tracee_write(tracee, tracee_argument(tracee, 1), &(uint32_t){NFS_SUPER_MAGIC}, sizeof(uint32_t));
}

/* GNU's tree walker sorts a directory of more than 10,000 entries by inode, except on a few file systems.
 * These programs ask for the kind only to make that choice. */
void answer_file_system(struct stop *stop)
{
    if (text_among(stop->tracee->image->name, "find du grep"))
        stop->tracee->ending = pose_as_network;
}
