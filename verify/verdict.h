/* The verdict is what verify prints at its end: what differs, what was varied, and the cure. */
#ifndef RBCC_VERIFY_VERDICT_H
#define RBCC_VERIFY_VERDICT_H

#include "common/project/settings.h"
#include "verify/cure/cure.h"

struct verdict {
    const struct comparison *comparison;
    const struct variations *machine;
    const struct cure *cure; /* NULL if none was looked for. */
    const struct settings *settings;
    strings kept; /* The trees. */
    const char *error;
};

void verdict_print_text(const struct verdict *verdict);
void verdict_print_json(const struct verdict *verdict);

#endif
