/* The order of rows and of tables, which is the same in sources and in ELF files. */
#ifndef RBCC_SORT_ORDER_H
#define RBCC_SORT_ORDER_H

#include "common/project/sort_rule.h"
#include "common/search/pattern.h"

/* Numbers come before text. A null pointer, and a field that is left out, are the number 0. */
struct key {
    enum { KEY_NEGATIVE = -1, KEY_NUMBER, KEY_TEXT } kind;
    uint64_t number; /* A negative number is in two's complement. */
    struct span text;
};

/* A rule that is ready for use. */
struct order {
    struct sort_rule rule;
    const struct pattern *table;
    size_t row_size; /* If set, the rule's keys are OFFSET or OFFSET:TYPE. */
};

typedef VEC(struct order) orders;

/* What the sorting of one file came to. */
struct sorting {
    size_t tables;
    bool disordered, lacks_symbols;
};

/* What is known of a table's last rows. */
struct table_shape {
    size_t rows;
    bool *blank; /* For each row, whether all of its fields are zero. */

    /* The next fields describe the last row that is not blank. */
    bool last_is_unusual;  /* It lacks a pointer that all others have, or it alone starts with -1. */
    bool last_lacks_first; /* What it lacks is its first field, or its key. */
    bool last_is_doubtful; /* It is blank but for a name, which may stand for 0. */
};

bool orders_add(orders *list, const struct sort_rule *rule, size_t row_size);
/* The first that names the table, or NULL. */
const struct order *orders_find(const orders *list, const char *name);
/* How many rows come before the terminator. */
bool order_movable_rows(const struct order *order, const struct table_shape *shape, size_t *count);
/* For each place, the row that belongs there. `keys` has the rule's keys for one row after another. NULL if
 * it is in doubt whether the last row may move. */
size_t *order_rows(const struct order *order, const struct table_shape *shape, struct key *keys,
                   size_t count);
const char *order_describe(const struct sorting *result, bool check);
bool order_is_kept(const size_t *places, size_t count);
int order_compare_tables(const struct order *order, const char *first, const char *second);

#endif
