/* Finds the length of an x86 instruction, and the places of the numbers in it. */
#ifndef RBCC_ELF_X86_H
#define RBCC_ELF_X86_H

#include "formats/cursor.h"

struct x86_instruction {
    enum { X86_NO_ADDRESS, X86_ABSOLUTE, X86_FROM_NEXT, X86_FROM_REGISTER } base;
    int32_t displacement;
    uint64_t loaded; /* The constant of a mov or a push, else 0. */
};

/* Moves past one instruction. */
struct x86_instruction x86_decode(struct cursor *code, bool long_mode);

#endif
