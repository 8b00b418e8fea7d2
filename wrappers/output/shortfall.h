/* Says what a call had to leave undone. */
#ifndef RBCC_SHORTFALL_H
#define RBCC_SHORTFALL_H

#include "common/project/settings.h"

struct shortfalls {
    const struct settings *settings;
    bool is_probe; /* A build system is testing the tool, and would take any message for a "no". */
    const char *first;
};

/* Logs it. The first is kept for shortfalls_settle. */
void shortfalls_add(struct shortfalls *shortfalls, const char *format, ...) PRINTF(2);
/* Prints one warning, if anything was added, or leaves it for `rbpath run` to print. Under RBCC_STRICT it
 * fails instead, and removes the outputs. */
bool shortfalls_settle(const struct shortfalls *shortfalls, const strings *outputs);
/* Tells `rbpath run` that a compiler call was wrapped. */
void shortfalls_count_compile(void);

/* For `rbpath run`: wrappers now report to the descriptor that this returns. -1 if an outer run collects
 * already. */
int shortfalls_collect(void);
/* Prints what they reported. A build that failed, or one tool by itself, need not have called a compiler. */
void shortfalls_summarise(int report, bool expects_compile);

#endif
