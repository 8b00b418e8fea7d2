#include "wrappers/pinned/pinning.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "wrappers/output/rbpath.h"

#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

void pinning_refuse(const char *name, const char *why)
{
    channel_tell(EVENT_UNPINNED_ARCHIVE, text_format("%s: %s", name, why));
}

bool pinning_is_new(const struct stat *status)
{
    return S_ISREG(status->st_mode) && file_changed_since(channel_greeting()->terms.start, status->st_mtim);
}

static uint64_t room_in(const char *directory)
{
    struct statvfs disk;
    return access(directory, W_OK) == 0 && statvfs(directory, &disk) == 0
               ? (uint64_t)disk.f_bavail * disk.f_frsize
               : 0;
}

/* A plain build needs no room in TMPDIR for its archives, but it does where it works. */
static const char *roomiest_directory(void)
{
    const char *here = path_physical(".");
    return here && room_in(here) / 2 > room_in(file_temporary_root()) ? here : file_temporary_root();
}

/* rbpath tells the run of a refusal itself, unless it has died. */
static enum outcome ask(const char *name, struct command command)
{
    int status = 0;
    vec_push(&command.words, "--");
    vec_push(&command.words, name);
    vec_push(&command.environment, text_format("TMPDIR=%s", roomiest_directory()));
    bool has_run = process_run(&command, &status);
    if (has_run && WIFEXITED(status) && WEXITSTATUS(status) < OUTCOME_ERROR)
        return (enum outcome)WEXITSTATUS(status);
    if (!has_run || !WIFEXITED(status) || WEXITSTATUS(status) > OUTCOME_ERROR)
        pinning_refuse(name, has_run ? "rbpath failed" : error_text());
    return OUTCOME_ERROR;
}

int pinning_convert(const char *name, int archive)
{
    struct command command = rbpath_command("rewrite --for-packer --for-stream");
    off_t start = lseek(archive, 0, SEEK_CUR);
    int pinned = file_temporary_in(roomiest_directory());
    if (pinned < 0) {
        pinning_refuse(name, error_text());
        return -1;
    }
    command.input = archive;
    command.output = pinned;
    bool is_changed = ask(name, command) == OUTCOME_FINDINGS;
    lseek(archive, start, SEEK_SET);
    if (is_changed && lseek(pinned, 0, SEEK_END) > 0) {
        lseek(pinned, 0, SEEK_SET);
        return pinned;
    }
    if (is_changed)
        pinning_refuse(name, "rbpath failed");
    close(pinned);
    return -1;
}

void pinning_rewrite(const char *path)
{
    ask(path, rbpath_command("rewrite --for-packer"));
}

struct span pinning_read_head(int input)
{
    char *head = pool_alloc(PINNING_HEAD + 1, 1);
    size_t size = 0;
    for (ssize_t got;
         size < PINNING_HEAD && (got = file_read_some(input, head + size, PINNING_HEAD - size)) > 0;)
        size += (size_t)got;
    return (struct span){head, size};
}

/* Gives what it has read and could not keep, which is empty if all of the stream is in `spool`. */
static struct span spool_all(struct span part, int input, int spool, bool *is_read)
{
    char *chunk = pool_alloc(CHUNK, 1);
    for (off_t kept = 0; part.size;) {
        if (!file_write_descriptor(spool, part)) {
            *is_read = spool < 0 || ftruncate(spool, kept) == 0;
            return part;
        }
        kept += (off_t)part.size;
        ssize_t size = file_read_some(input, chunk, CHUNK);
        *is_read = size >= 0;
        part = (struct span){chunk, size > 0 ? (size_t)size : 0};
    }
    return part;
}

bool pinning_filter(const char *name, struct span head, int input, int output)
{
    int spool = file_temporary_in(roomiest_directory());
    bool is_read = true;
    struct span left = spool_all(head, input, spool, &is_read);
    if (!is_read)
        return fail_errno("cannot read the archive");
    lseek(spool, 0, SEEK_SET);
    if (!left.size) {
        int pinned = pinning_convert(name, spool);
        return file_copy_descriptor(pinned < 0 ? spool : pinned, output);
    }
    pinning_refuse(name, "there is no room for a copy of it; point TMPDIR to a larger disk");
    return (spool < 0 || file_copy_descriptor(spool, output)) && file_write_descriptor(output, left) &&
           file_copy_descriptor(input, output);
}

uint64_t pinning_key(struct span head)
{
    return hash_bytes(head);
}
