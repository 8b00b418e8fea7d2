#include "machine/supervisor/filter.h"

#include "common/base/error.h"
#include "common/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_MARK = 0x7200, OPENS = TERM_NOTES_FILES | TERM_SUPPLIES_FILES };

#define IS(argument, value) .condition = {argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, (uint32_t)(value)}
#define HAS(argument, flag) .condition = {argument, SCMP_CMP_MASKED_EQ, flag, flag}
#define LACKS(argument, flag) .condition = {argument, SCMP_CMP_MASKED_EQ, flag, 0}
#define BY_PATH .directory = NO_ARGUMENT, .path = 0
#define FROM_DIRECTORY .directory = 0, .path = 1

/* execve is not here, because a debugger could then start nothing. The tracer hears of it anyway. */
static const struct call_row rows[] = {
    {"ioctl", 0, answer_request, IS(0, CHANNEL_DESCRIPTOR)},
    {"ptrace", 0, answer_ptrace, IS(0, PTRACE_TRACEME)},
    {"ptrace", 0, answer_ptrace, IS(0, PTRACE_ATTACH)},
    {"ptrace", 0, answer_ptrace, IS(0, PTRACE_SEIZE)},
    {"ptrace", 0, answer_ptrace, IS(0, PTRACE_DETACH)},
    {"clone", 0, answer_untraced_clone, HAS(0, CLONE_UNTRACED)},

    {"getdents64", TERM_ORDER | TERM_NOTES_FILES, .answer = answer_listing},
    {"getdents", TERM_ORDER | TERM_NOTES_FILES, .answer = answer_older_listing},
    {"fstatfs", TERM_ORDER, .answer = answer_file_system},
    {"uname", TERM_KERNEL | TERM_HOST, .answer = answer_uname},

    {"open", OPENS, answer_open, BY_PATH},
    {"openat", OPENS, answer_open, FROM_DIRECTORY},
    {"openat2", OPENS, answer_open, FROM_DIRECTORY},
    {"stat", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"lstat", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"stat64", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"lstat64", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"access", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"readlink", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"chdir", TERM_NOTES_FILES, answer_test, BY_PATH},
    {"newfstatat", TERM_NOTES_FILES, answer_test, FROM_DIRECTORY, LACKS(3, AT_EMPTY_PATH)},
    {"fstatat64", TERM_NOTES_FILES, answer_test, FROM_DIRECTORY, LACKS(3, AT_EMPTY_PATH)},
    {"statx", TERM_NOTES_FILES, answer_test, FROM_DIRECTORY, LACKS(2, AT_EMPTY_PATH)},
    {"faccessat", TERM_NOTES_FILES, answer_test, FROM_DIRECTORY},
    {"faccessat2", TERM_NOTES_FILES, answer_test, FROM_DIRECTORY},
    {"readlinkat", TERM_NOTES_FILES, answer_test, FROM_DIRECTORY},

    {"rename", TERM_MOVED, answer_move, BY_PATH},
    {"renameat", TERM_MOVED, answer_move, FROM_DIRECTORY},
    {"renameat2", TERM_MOVED, answer_move, FROM_DIRECTORY},
    {"link", TERM_MOVED, answer_move, BY_PATH},
    {"linkat", TERM_MOVED, answer_move, FROM_DIRECTORY},

    {"utime", TERM_ARCHIVES, answer_new_dates, BY_PATH},
    {"utimes", TERM_ARCHIVES, answer_new_dates, BY_PATH},
    {"futimesat", TERM_ARCHIVES, answer_new_dates, FROM_DIRECTORY},
    {"utimensat", TERM_ARCHIVES, answer_new_dates, FROM_DIRECTORY},
    {"utimensat_time64", TERM_ARCHIVES, answer_new_dates, FROM_DIRECTORY},
};

const struct call_row *filter_row(unsigned long mark)
{
    return mark - FIRST_MARK < COUNT(rows) ? &rows[mark - FIRST_MARK] : NULL;
}

static bool compile(uint32_t terms, struct buffer *program)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int failed = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (const struct processor *each = processors; each->word; each++)
        if (each != processors)
            failed |= seccomp_arch_add(filter, each->architecture);
    for (uint32_t i = 0; i < COUNT(rows); i++) {
        int number = seccomp_syscall_resolve_name(rows[i].name);
        if (number != __NR_SCMP_ERROR && (!rows[i].terms || rows[i].terms & terms))
            failed |= seccomp_rule_add_array(filter, SCMP_ACT_TRACE(FIRST_MARK + i), number,
                                             rows[i].condition.op != 0, &rows[i].condition);
    }
    int file = file_in_memory(span_of(""));
    failed |= seccomp_export_bpf(filter, file);
    seccomp_release(filter);
    failed |= !file_read_back(file, program);
    close(file);
    return !failed || fail("cannot make a seccomp filter");
}

/* The filter is no defence, so it need not slow the processor's speculation. Before Linux 4.17 it does not.
 */
static bool load(const struct buffer *code)
{
    struct sock_fprog program = {(unsigned short)(code->size / sizeof(struct sock_filter)),
                                 (struct sock_filter *)code->data};
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0)
        return true;
    return errno == EINVAL && syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) == 0;
}

bool filter_install(uint32_t terms)
{
    struct buffer code = {0};
    if (!compile(terms, &code))
        return false;
    /* Without privilege, a filter is allowed only to a process that gives up setuid programs. */
    if (load(&code) || (errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && load(&code)))
        return true;
    return fail_errno("the system refuses a seccomp filter");
}
