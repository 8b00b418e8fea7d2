/* The calls that name a file: they are noted, led to a pinned file, or mended where a pin has changed what
 * they would do. */
#include "common/os/path.h"
#include "machine/supervisor/answers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A program may use this much below its stack pointer. */
enum { RED_ZONE = 128 };

/* The first file that the call names, or with `which` 1 the second. NULL if there is none. */
static const char *named_file(struct tracee *tracee, const struct call_row *row, int which)
{
    int shift = which * (row->path + 1);
    int directory = row->directory == NO_ARGUMENT ? AT_FDCWD : (int)tracee_argument(tracee, shift);
    uint64_t address = tracee_argument(tracee, row->path + shift);
    const char *name = address ? tracee_text(tracee, address) : "";
    const char *path = name ? tracee_absolute(tracee, directory, name) : NULL;
    if (!path)
        tracee_report_if_shut(tracee);
    return path;
}

/* rbcc's own search for roots and links says nothing of what the build needs. */
void answer_test(struct stop *stop)
{
    struct tracee *tracee = stop->tracee;
    const char *path = text_equal(tracee->image->name, "rbcc") ? NULL : named_file(tracee, tracee->row, 0);
    if (path)
        runs_tell(tracee->run, EVENT_TESTED, path);
}

static uint64_t borrowed_address(const struct tracee *tracee)
{
    return registers_get(&tracee->entry, REGISTER_STACK) - RED_ZONE - sizeof tracee->covered;
}

static void give_path_back(struct tracee *tracee, struct registers *registers)
{
    uint64_t result = registers_get(registers, REGISTER_RESULT);
    tracee_write(tracee, borrowed_address(tracee), tracee->covered, sizeof tracee->covered);
    *registers = tracee->entry;
    registers_set(registers, REGISTER_RESULT, result);
    registers_write(tracee->id, registers);
}

static void lead_to(struct tracee *tracee, int argument, const char pinned[TERMS_NAME])
{
    struct registers registers = tracee->entry;
    uint64_t address = borrowed_address(tracee);
    if (!tracee_read(tracee, address, tracee->covered, sizeof tracee->covered) ||
        !tracee_write(tracee, address, pinned, TERMS_NAME)) {
        runs_tell(tracee->run, EVENT_UNREACHED, text_format("what %s read in /etc", tracee->image->name));
        return;
    }
    registers_set(&registers, (enum role_of_register)(REGISTER_ARGUMENT + argument), address);
    registers_write(tracee->id, &registers);
    tracee->ending = give_path_back;
}

void answer_open(struct stop *stop)
{
    struct tracee *tracee = stop->tracee;
    const char *path = named_file(tracee, tracee->row, 0);
    if (!path)
        return;
    runs_tell(tracee->run, EVENT_OPENED, path);
    if (!runs_ask(tracee->run, TERM_SUPPLIES_FILES))
        return;
    const char *normal = path_normal(path);
    for (size_t i = 0; i < TERMS_FILES; i++)
        if (text_equal(normal, tracee->run->terms.files[i].path))
            lead_to(tracee, tracee->row->path, tracee->run->terms.files[i].pinned);
}

/* The name by which the supervisor, outside the build's mounts, reaches the same entry; or NULL. */
static const char *real_name(const struct tracee *tracee, const char *path)
{
    const char *seen = tracee_view(tracee, path_directory(path));
    int held = open(seen, O_PATH | O_CLOEXEC);
    const char *directory = tracee_link(getpid(), text_format("fd/%d", held));
    close(held);
    if (!directory)
        return NULL;
    for (const struct served_run *run = tracee->run; run; run = run->outer)
        directory = text_or(channel_outside(&run->terms, directory), directory);
    return path_same_file(directory, seen) ? path_join(directory, path_base(path)) : NULL;
}

static const char *without_last_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return text_copy(path, length);
}

/* The kernel renames and links nothing from one mount to another, even on one disk. Outside, where the tree
 * is no mount, the same call works as it would in a plain build. */
static void move_outside(struct tracee *tracee, struct registers *registers)
{
    const struct call_row *row = tracee->row;
    if (registers_result(registers) != -EXDEV)
        return;
    const char *names[2];
    for (int i = 0; i < 2; i++) {
        const char *path = named_file(tracee, row, i);
        if (!path || !(names[i] = real_name(tracee, without_last_slashes(path))))
            return;
    }
    if (tracee_number(tracee->id, "status", "\nUid:") != tracee_number(getpid(), "status", "\nUid:"))
        return;
    int flags = text_among(row->name, "renameat2 linkat") ? (int)tracee_argument(tracee, 4) : 0;
    long call = text_after(row->name, "link") ? SYS_linkat : SYS_renameat2;
    long result = syscall(call, AT_FDCWD, names[0], AT_FDCWD, names[1], flags);
    registers_set(registers, REGISTER_RESULT, (uint64_t)(result < 0 ? -errno : 0));
    registers_write(tracee->id, registers);
}

void answer_move(struct stop *stop)
{
    stop->tracee->ending = move_outside;
}

/* fakeroot and libfaketime may be loaded into the supervisor, and would answer for the kernel. */
static bool look_at(const char *path, struct statx *status)
{
    return syscall(SYS_statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, status) == 0 &&
           S_ISREG(status->stx_mode);
}

/* A zip file counts in twos of seconds and has no time zone, and a compiled member is two seconds apart. */
static bool is_pinned_date(int64_t date, int64_t epoch)
{
    enum { ZONE_STEP = 15 * 60, FARTHEST_ZONE = 14 * 3600, SLACK = 3 };
    return llabs(date - epoch) <= FARTHEST_ZONE + SLACK &&
           (llabs(date - epoch) + SLACK) % ZONE_STEP <= 2LL * SLACK;
}

static void give_true_date(struct tracee *tracee, struct registers *registers)
{
    const char *path = registers_result(registers) == 0 ? named_file(tracee, tracee->row, 0) : NULL;
    struct statx status;
    if (!path || !look_at(tracee_view(tracee, path), &status))
        return;
    if (!status.stx_mtime.tv_nsec && is_pinned_date(status.stx_mtime.tv_sec, tracee->standing.epoch))
        syscall(SYS_utimensat, AT_FDCWD, tracee_view(tracee, path),
                (struct timespec[]){{0, UTIME_OMIT},
                                    {tracee->kept / CHANNEL_SECOND, tracee->kept % CHANNEL_SECOND}},
                0);
}

/* An archive that a build packs and unpacks again is a copy. If its files came out with the epoch, make would
 * take an edited source for an old one. touch unpacks nothing, and means the date that it gives. */
void answer_new_dates(struct stop *stop)
{
    struct tracee *tracee = stop->tracee;
    if (runs_ask(tracee->run, TERM_CLEAN_COPY) || text_equal(tracee->image->name, "touch"))
        return;
    const char *path = named_file(tracee, tracee->row, 0);
    struct statx status;
    uint64_t true_date, pinned;
    if (!path || !look_at(tracee_view(tracee, path), &status))
        return;
    if (!requests_recall_member(channel_member_key(path, status.stx_size), &true_date, &pinned) &&
        !requests_recall_member(channel_member_key("", status.stx_size), &true_date, &pinned))
        return;
    if ((uint64_t)status.stx_mtime.tv_sec * CHANNEL_SECOND + status.stx_mtime.tv_nsec < pinned)
        return;
    tracee->kept = (int64_t)true_date;
    tracee->ending = give_true_date;
}
