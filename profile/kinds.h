/* The kinds of counter, by the names that a recording gives them. */
#ifndef RBCC_KINDS_H
#define RBCC_KINDS_H

#include <stdbool.h>

struct kind {
    const char *name;
    int gcc_number, llvm_number; /* -1 if the compiler has no such kind; for LLVM, among those for values. */
    bool counts_branches;
};

/* Finds a kind by its name in any letter case, or gives NULL. */
const struct kind *kinds_find(const char *name);
const struct kind *kinds_of_gcc(unsigned number, unsigned major);
const struct kind *kinds_of_llvm(unsigned number);

#endif
