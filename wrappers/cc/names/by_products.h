/* A by-product is a file that a compiler writes besides its output, such as a list of dependencies. This
 * finds them, and gives them the caller's names back. */
#ifndef RBCC_BY_PRODUCTS_H
#define RBCC_BY_PRODUCTS_H

#include "wrappers/cc/names/spelling.h"

struct by_products;

/* Call this before the compile. `output` is the name that the compiler gets for its output, and `added` are
 * the words that the caller did not write. It may add to the compiler's environment, and gives NULL on
 * failure. */
struct by_products *by_products_expect(const struct spelling *spelling, const char *output,
                                       const strings *added, strings *environment);
/* Call this after the compile, even if that failed. */
bool by_products_restore(const struct by_products *expected);
void by_products_close(const struct by_products *expected);
/* For what it printed, if that is not its output. */
struct span by_products_restore_stdout(const struct by_products *expected, struct span text);

#endif
