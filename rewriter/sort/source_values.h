/* The value of a key in C source: a literal, or a constant of an enum in the same file. */
#ifndef RBCC_SORT_SOURCE_VALUES_H
#define RBCC_SORT_SOURCE_VALUES_H

#include "common/base/table.h"
#include "formats/c_tables.h"
#include "rewriter/sort/order.h"

/* The enum constants whose values are plain to see. */
struct constants {
    struct table by_name;
    VEC(struct key) values;
};

struct constants source_constants(const struct c_source *source);
/* False for anything else, such as a macro or a sum, whose value only the compiler knows. */
bool source_value(const struct c_source *source, const struct constants *constants, struct c_range value,
                  struct key *key);

#endif
