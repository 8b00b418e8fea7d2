/* Each file in this directory registers its own tests, so adding one needs no list. */
#ifndef RBCC_UNIT_H
#define RBCC_UNIT_H

#include "common/base/text.h"

#include <setjmp.h>
#include <stddef.h>

#include <cmocka.h>

enum { ROUNDS = 2000 };

void unit_register(const char *name, CMUnitTestFunction function);

#define TEST(name)                                                                                           \
    static void name(void **state);                                                                          \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        unit_register(#name, name);                                                                          \
    }                                                                                                        \
    static void name(void **state __attribute__((unused)))

/* Every test starts from the same seed, which UNIT_SEED overrides. */
size_t random_below(size_t limit);
const char *random_text(const char *alphabet, size_t longest);
/* A readable path to these bytes, which lasts until the test ends. */
const char *unit_file(const char *contents);
void assert_same_words(const strings *got, const strings *expected);

#define WORDS(...) (strings_of((char *const[]){__VA_ARGS__, NULL}))

#endif
