#include "common/base/table.h"

#include "common/base/pool.h"

#include <string.h>

void table_put(struct table *table, uint64_t key, uint64_t value)
{
    if (table->count * 3 >= table->room * 2) {
        /* The slots are resized, not replaced, so that they stay in their scope. */
        struct table old = {pool_alloc(table->room, sizeof *old.slots), table->count, table->room};
        if (old.room)
            memcpy(old.slots, table->slots, old.room * sizeof *old.slots);
        if (old.room)
            table->room = old.room * 2;
        else
            table->room = 16;
        table->slots = pool_resize(table->slots, table->room, sizeof *table->slots);
        memset(table->slots, 0, table->room * sizeof *table->slots);
        for (size_t i = 0; i < old.room; i++)
            if (old.slots[i].value)
                *table_slot(table, old.slots[i].key) = old.slots[i];
        pool_free(old.slots);
    }
    struct table_slot *slot = table_slot(table, key);
    table->count += !slot->value;
    *slot = (struct table_slot){key, value};
}
