/* Says what a call had to leave undone. */
#ifndef RBCC_SHORTFALL_H
#define RBCC_SHORTFALL_H

#include "common/settings.h"

struct shortfalls {
    const struct settings *settings;
    bool is_probe; /* A build system is testing the tool, and would take any message for a "no". */
    const char *first;
};

/* Logs it. The first is kept for shortfalls_report. */
void shortfalls_add(struct shortfalls *shortfalls, const char *format, ...) PRINTF(2);
/* Prints one warning, if anything was added. Under RBCC_STRICT it fails instead. */
bool shortfalls_report(const struct shortfalls *shortfalls);

#endif
