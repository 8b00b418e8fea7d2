/* A hash table from numbers to numbers, in the pool. A zeroed one is empty. */
#ifndef RBCC_TABLE_H
#define RBCC_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table {
    struct table_slot {
        uint64_t key, value; /* A value of 0 marks a free slot. */
    } * slots;
    size_t count, room;
};

static inline struct table_slot *table_slot(const struct table *table, uint64_t key)
{
    size_t at = (size_t)(key * 0x9e3779b97f4a7c15U >> 32);
    while (table->slots[at &= table->room - 1].value && table->slots[at].key != key)
        at++;
    return &table->slots[at];
}

/* 0 if the key is absent. */
static inline uint64_t table_get(const struct table *table, uint64_t key)
{
    if (table->room)
        return table_slot(table, key)->value;
    return 0;
}

void table_put(struct table *table, uint64_t key, uint64_t value);

#endif
