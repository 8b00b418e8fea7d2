#include "machine/supervisor/supervisor.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "machine/supervisor/answers.h"

#include <errno.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than some systems' headers. With the first, no signal interrupts a call that is being answered. With
 * the second, the answer runs on the caller's processor at once. */
enum { WAIT_KILLABLE = 1 << 5, SYNCHRONOUS_WAKE_UP = 1 };
#define SET_LISTENER_FLAGS _IOW('!', 4, __u64)

/* The 32-bit programs that each kind of machine can run too. */
static const uint32_t companions[][2] = {{SCMP_ARCH_X86_64, SCMP_ARCH_X86},
                                         {SCMP_ARCH_AARCH64, SCMP_ARCH_ARM},
                                         {SCMP_ARCH_PPC64, SCMP_ARCH_PPC},
                                         {SCMP_ARCH_S390X, SCMP_ARCH_S390}};

static aspect_set supervised(const struct pins *pins)
{
    return pins->unmet & aspects_that_need(NEEDS_SUPERVISOR);
}

bool supervisor_open(struct supervisor *supervisor, const struct pins *pins)
{
    *supervisor = (struct supervisor){{-1, -1}, -1, NULL};
    if (supervised(pins) && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, supervisor->ends) != 0)
        return fail_errno("cannot make a socket");
    return true;
}

static bool compile_filter(aspect_set set, struct buffer *program)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int failed = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (size_t i = 0; i < COUNT(companions); i++)
        if (companions[i][0] == seccomp_arch_native())
            failed |= seccomp_arch_add(filter, companions[i][1]);
    if (aspects_have(set, ASPECT_KERNEL))
        failed |= seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(uname), 0);
    if (aspects_have(set, ASPECT_ORDER)) {
        failed |= seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(getdents64), 0);
        failed |= seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(getdents), 0);
    }
    failed |= seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(rt_sigaction), 2,
                               SCMP_A0_32(SCMP_CMP_EQ, SIGCHLD), SCMP_A1(SCMP_CMP_NE, 0));
    int file = file_in_memory(span_of(""));
    failed |= seccomp_export_bpf(filter, file);
    seccomp_release(filter);
    failed |= !file_read_back(file, program);
    close(file);
    if (failed)
        return fail("this system has no seccomp notifications, which came with Linux 5.6");
    return true;
}

/* libseccomp cannot pass these flags. The filter is no defence, so it need not slow the processor's
 * speculation. */
static int load_filter(const struct buffer *code)
{
    struct sock_fprog program = {(unsigned short)(code->size / sizeof(struct sock_filter)),
                                 (struct sock_filter *)code->data};
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, &program);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    return (int)listener;
}

static bool submit(const struct supervisor *supervisor, aspect_set set)
{
    struct buffer code = {0};
    int cause = EPIPE;
    if (!compile_filter(set, &code))
        return false;
    int listener = load_filter(&code);
    /* Without privilege, a filter is allowed only to a process that gives up setuid programs. */
    if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        listener = load_filter(&code);
    if (listener < 0 && errno == EBUSY)
        return fail(
            "another supervisor watches this process; if it is an outer run's, give that run the pin");
    if (listener < 0)
        return fail_errno("the system refuses a seccomp filter");
    send(supervisor->ends[1], &listener, sizeof listener, MSG_NOSIGNAL);
    recv(supervisor->ends[1], &cause, sizeof cause, 0);
    close(listener);
    if (cause)
        return fail("the supervisor cannot reach the build's descriptors (%s): it needs Linux 5.6, and a "
                    "container needs --cap-add SYS_PTRACE",
                    strerror(cause));
    return true;
}

bool supervisor_submit(const struct supervisor *supervisor, const struct pins *pins)
{
    if (!supervised(pins))
        return true;
    close(supervisor->ends[0]);
    if (!submit(supervisor, supervised(pins)))
        return pins_refuse(pins, supervised(pins));
    return true;
}

/* It fetches the listener as it will fetch directories, which shows before the build that it can. */
void supervisor_attach(struct supervisor *supervisor, const struct pins *pins, int build)
{
    int number, cause = 0;
    if (!supervised(pins))
        return;
    close(supervisor->ends[1]);
    if (recv(supervisor->ends[0], &number, sizeof number, 0) == sizeof number) {
        supervisor->listener = caller_descriptor(&build, number);
        if (supervisor->listener < 0)
            cause = errno;
        ioctl(supervisor->listener, SET_LISTENER_FLAGS, SYNCHRONOUS_WAKE_UP);
        if (aspects_have(pins->unmet, ASPECT_HOST))
            supervisor->pinned_host = answer_host_namespace(build);
        send(supervisor->ends[0], &cause, sizeof cause, MSG_NOSIGNAL);
    }
    close(supervisor->ends[0]);
}

static bool is_call(const struct seccomp_notif *call, const char *name)
{
    return call->data.nr == seccomp_syscall_resolve_name_arch(call->data.arch, name);
}

void supervisor_serve(const struct supervisor *supervisor)
{
    struct seccomp_notif call = {0};
    if (ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;
    struct caller caller = {supervisor->listener, call.id, (pid_t)call.pid,
                            .is_32_bit = !(call.data.arch & __AUDIT_ARCH_64BIT)};
    for (size_t i = 0; i < COUNT(caller.arguments); i++) {
        caller.arguments[i] = call.data.args[i];
        if (caller.is_32_bit)
            caller.arguments[i] &= UINT32_MAX;
    }
    struct pool_scope *scope = pool_open();
    if (is_call(&call, "uname"))
        answer_uname(&caller, supervisor->pinned_host);
    else if (is_call(&call, "rt_sigaction"))
        answer_child_handler(&caller);
    else
        answer_listing(&caller, is_call(&call, "getdents"));
    pool_close(scope);
}
