/* The addresses in the data of a program that no relocation marks. Finding them takes guesses, which err
 * towards finding too many. */
#ifndef RBCC_ELF_REFERENCES_H
#define RBCC_ELF_REFERENCES_H

#include "formats/elf/elf.h"

struct reference {
    uint64_t place, target;
    bool is_doubtful; /* It is a round number, or lies among many constants. */
};

typedef VEC(struct reference) references;

references references_find(const struct elf *elf);

#endif
