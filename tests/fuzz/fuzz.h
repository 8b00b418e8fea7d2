/* A target starts with FUZZ(bytes). It gets a writable copy of the input, with no slack after it. */
#ifndef RBCC_FUZZ_H
#define RBCC_FUZZ_H

#include "common/base/text.h"

/* Where tests/fuzz/seeds pretends to build. */
#define FUZZ_ROOT "/fuzz/root"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ(bytes)                                                                                          \
    static void fuzz(struct span bytes);                                                                     \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)                                             \
    {                                                                                                        \
        struct pool_scope *scope = pool_open();                                                              \
        fuzz((struct span){memcpy(pool_alloc(size, 1), data, size), size});                                  \
        pool_close(scope);                                                                                   \
        return 0;                                                                                            \
    }                                                                                                        \
    static void fuzz(struct span bytes)

#endif
