/* What points where in an ELF file, by its relocations. An object's sections get addresses of their own, so
 * that objects and linked files look alike. */
#ifndef RBCC_ELF_POINTERS_H
#define RBCC_ELF_POINTERS_H

#include "formats/elf/reloc.h"

struct pointer {
    uint64_t place;
    uint64_t target;       /* 0 if it is not in this file. */
    struct section *table; /* The relocations that hold it. */
    size_t index;          /* The index in its relocation table; a RELR table has none. */
    bool is_word;          /* A whole address, which means the same in any place. */
    bool may_move;         /* Set by the caller: memory_store is to store its place. */
};

struct memory {
    struct elf *elf;
    VEC(struct pointer) pointers; /* The pointers in loaded sections, in order of place. */
};

bool memory_open(struct memory *memory, struct elf *elf);
uint64_t memory_address(const struct elf *elf, const struct section *section);
/* 0 for a symbol that has no place in this file. */
uint64_t memory_symbol(const struct elf *elf, const struct section *symbols, uint64_t index);
/* The loaded section with contents at an address, or NULL. */
struct section *memory_section(const struct elf *elf, uint64_t address);
/* From an address to the end of its section; empty if there is none. */
struct span memory_bytes(const struct elf *elf, uint64_t address);
/* The number of the first pointer at or after a place. */
size_t memory_first_pointer(const struct memory *memory, uint64_t place);
/* What the word at a place points to, with or without a relocation. False if that is not in this file. A null
 * pointer's target is 0. */
bool memory_follow(const struct memory *memory, uint64_t place, uint64_t *target);
/* After places were changed: stores them, in the order that a linker or an assembler would have. */
bool memory_store(struct memory *memory);
/* True for the relocation that stores a symbol's whole address. */
bool memory_is_word_type(const struct elf *elf, uint64_t type);

#endif
