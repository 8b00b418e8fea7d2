/* Copies files as they are: with their modes, dates, attributes and hard links. */
#ifndef RBCC_MACHINE_SOURCE_DUPLICATE_H
#define RBCC_MACHINE_SOURCE_DUPLICATE_H

#include "common/os/tree.h"
#include "common/project/map.h"

struct duplication {
    const char *from, *to;
    const map *moved;    /* If set, a symbolic link leads from the copy to what it led to before. */
    mode_t flipped_mode; /* Turned over in each mode that lets the owner write. */
    time_t date_shift;
    const time_t *even_date; /* If set, each gets this date, and the mode 644 or 755, as from git. */
};

/* The entries lie in `from` or beside it. A directory comes before what it holds. */
bool duplicate_entries(const struct duplication *how, const tree *entries);
/* The same for a whole checkout, whose git must then work on the copy alone. */
bool duplicate_checkout(const struct duplication *how, const tree *entries);

#endif
