#include "machine/supervisor/caller.h"

#include "common/os/file.h"

#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static int open_process(pid_t *thread)
{
    int process = (int)syscall(SYS_pidfd_open, *thread, 0);
    if (process >= 0)
        return process;
    /* Only the first thread of a process can be opened. */
    struct buffer status = {0};
    file_read(text_format("/proc/%d/status", *thread), &status);
    const char *line = strstr(buffer_string(&status), "\nTgid:");
    if (!line)
        return -1;
    *thread = (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10);
    return (int)syscall(SYS_pidfd_open, *thread, 0);
}

int caller_descriptor(pid_t *thread, int number)
{
    int process = open_process(thread);
    if (process < 0)
        return -1;
    int copy = (int)syscall(SYS_pidfd_getfd, process, number, 0);
    close(process);
    return copy;
}

bool caller_read(const struct caller *caller, uint64_t address, void *out, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process. */
    struct iovec here = {out, size}, there = {(void *)(uintptr_t)address, size};
    return process_vm_readv(caller->thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

bool caller_write(const struct caller *caller, uint64_t address, struct span bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process. */
    struct iovec here = {(void *)bytes.data, bytes.size}, there = {(void *)(uintptr_t)address, bytes.size};
    if (ioctl(caller->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &caller->id) != 0)
        return false;
    return process_vm_writev(caller->thread, &here, 1, &there, 1, 0) == (ssize_t)bytes.size;
}

bool caller_answer(const struct caller *caller, int64_t result)
{
    struct seccomp_notif_resp answer = {.id = caller->id, .val = result};
    if (result < 0)
        answer = (struct seccomp_notif_resp){.id = caller->id, .error = (int)result};
    return ioctl(caller->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) == 0;
}

void caller_let_pass(const struct caller *caller)
{
    ioctl(caller->listener, SECCOMP_IOCTL_NOTIF_SEND,
          &(struct seccomp_notif_resp){.id = caller->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}
