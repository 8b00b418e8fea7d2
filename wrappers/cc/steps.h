/* Steps are the parts of a command that was split: one for each source, and a link. */
#ifndef RBCC_STEPS_H
#define RBCC_STEPS_H

#include "wrappers/cc/facts.h"

struct step {
    strings arguments;
    const char *product; /* The name that the whole command would have given its output. */
    bool is_link;
};

typedef VEC(struct step) steps;

/* Objects that are only linked go into `scratch`. */
bool steps_make(const struct call *call, const struct facts *facts, const char *scratch, steps *made);

#endif
