/* Gives an old compiler the mapped names themselves, by running it where they are real: in the root, or in a
 * private directory of links. The planner allows that only if it knows every option. */
#ifndef RBCC_MOVE_H
#define RBCC_MOVE_H

#include "wrappers/cc/names/spelling.h"

struct move {
    const char *root; /* NULL for a private directory. */
    bool stays;       /* The root is the working directory. */
};

/* False unless every word and variable is known to mean the same there. */
bool move_find(const struct call *call, struct move *move);
/* Respells the inputs, with an alias where no exact name is possible, and sets the directory. */
bool move_respell(struct spelling *spelling, struct cmdline *line, strings *environment);

/* Inline assembly looks for files in the working directory, and only the compile shows whether there is any.
 * This asks the compiler to list what it reads. Returns the list's descriptor, or -1. */
int move_list_reads(const struct call *call, strings *words, strings *environment);
/* True if the assembler may have looked for a file. */
bool move_was_noticed(const struct spelling *spelling, int list, int status, struct span messages);

#endif
