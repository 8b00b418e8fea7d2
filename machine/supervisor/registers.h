/* The registers of a stopped thread, by what they mean in a system call. This is all that the supervisor
 * knows of processors. */
#ifndef RBCC_MACHINE_SUPERVISOR_REGISTERS_H
#define RBCC_MACHINE_SUPERVISOR_REGISTERS_H

#include "common/base/text.h"

#include <sys/types.h>

enum role_of_register {
    REGISTER_ARGUMENT, /* The first of six. */
    REGISTER_RESULT = 6,
    REGISTER_NUMBER,      /* The number of the call that is under way. */
    REGISTER_NEXT_NUMBER, /* The number of the call that the next trap makes. */
    REGISTER_STACK,
    REGISTER_COUNTER,
    REGISTER_ROLES
};

struct processor {
    uint32_t architecture; /* The architecture's number in seccomp. */
    size_t word, count;
    uint8_t index[REGISTER_ROLES];
    struct span trap; /* The instruction that makes a system call; empty if it is not known. */
};

struct registers {
    const struct processor *processor;
    uint8_t bytes[34 * sizeof(uint64_t)];
};

/* This machine's own, then that of the 32-bit programs which it runs too. It ends with an empty row. */
extern const struct processor processors[];

bool registers_read(pid_t thread, struct registers *registers);
bool registers_write(pid_t thread, const struct registers *registers);
uint64_t registers_get(const struct registers *registers, enum role_of_register role);
void registers_set(struct registers *registers, enum role_of_register role, uint64_t value);
/* The result of a call that has ended: a negative errno if it failed. */
int64_t registers_result(const struct registers *registers);
/* Writes the registers, and has the kernel make another call in place of the one at hand; -1 makes none. */
bool registers_divert(pid_t thread, struct registers registers, int number);
/* Negative if that processor has no such call. */
int registers_number_of(const struct registers *registers, const char *call);

#endif
