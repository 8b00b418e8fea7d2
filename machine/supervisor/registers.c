#include "machine/supervisor/registers.h"

#include <elf.h>
#include <seccomp.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* The indexes are those of the kernel's user_regs_struct. All four are little-endian. */
const struct processor processors[] = {
#if defined __x86_64__ && !defined __ILP32__
    {SCMP_ARCH_X86_64, 8, 27, {14, 13, 12, 7, 9, 8, 10, 15, 10, 19, 16}, {"\x0f\x05", 2}},
    {SCMP_ARCH_X86, 4, 17, {0, 1, 2, 3, 4, 5, 6, 11, 6, 15, 12}, {"\xcd\x80", 2}},
#elif defined __aarch64__ && !defined __AARCH64EB__
    {SCMP_ARCH_AARCH64, 8, 34, {0, 1, 2, 3, 4, 5, 0, 8, 8, 31, 32}, {"\x01\x00\x00\xd4", 4}},
    {SCMP_ARCH_ARM, 4, 18, {0, 1, 2, 3, 4, 5, 0, 7, 7, 13, 15}, {"", 0}},
#endif
    {0},
};

/* The size of the kernel's answer tells a 32-bit program from a 64-bit one. */
bool registers_read(pid_t thread, struct registers *registers)
{
    struct iovec all = {registers->bytes, sizeof registers->bytes};
    if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &all) != 0)
        return false;
    registers->processor = processors;
    while (registers->processor->word &&
           registers->processor->word * registers->processor->count != all.iov_len)
        registers->processor++;
    return registers->processor->word;
}

bool registers_write(pid_t thread, const struct registers *registers)
{
    struct iovec all = {(void *)registers->bytes, registers->processor->word * registers->processor->count};
    return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &all) == 0;
}

uint64_t registers_get(const struct registers *registers, enum role_of_register role)
{
    const struct processor *processor = registers->processor;
    uint64_t value = 0;
    memcpy(&value, registers->bytes + processor->index[role] * processor->word, processor->word);
    return value;
}

void registers_set(struct registers *registers, enum role_of_register role, uint64_t value)
{
    const struct processor *processor = registers->processor;
    memcpy(registers->bytes + processor->index[role] * processor->word, &value, processor->word);
}

int64_t registers_result(const struct registers *registers)
{
    uint64_t value = registers_get(registers, REGISTER_RESULT);
    return registers->processor->word == sizeof value ? (int64_t)value : (int32_t)value;
}

bool registers_divert(pid_t thread, struct registers registers, int number)
{
#ifdef __aarch64__
    struct iovec call = {&number, sizeof number};
    return registers_write(thread, &registers) &&
           ptrace(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &call) == 0;
#else
    registers_set(&registers, REGISTER_NUMBER, (uint64_t)(int64_t)number);
    return registers_write(thread, &registers);
#endif
}

int registers_number_of(const struct registers *registers, const char *call)
{
    return seccomp_syscall_resolve_name_arch(registers->processor->architecture, call);
}
