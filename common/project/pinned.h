/* What a pinned run tells the wrappers below it: which pins hold, and the epoch. */
#ifndef RBCC_COMMON_PROJECT_PINNED_H
#define RBCC_COMMON_PROJECT_PINNED_H

#include "common/project/epoch.h"

#define PINNED_VARIABLE "RBCC_PINNED"
#define PINNED_EPOCH_VARIABLE "RBCC_PINNED_EPOCH"

static inline bool pinned_has(const char *pin)
{
    return text_among(pin, text_or(getenv(PINNED_VARIABLE), ""));
}

/* In seconds. A build may set an epoch of its own for one command, and that one counts. */
static inline const char *pinned_epoch(void)
{
    const char *own = text_or(getenv(EPOCH_VARIABLE), "");
    if (*own && !own[strspn(own, "0123456789")])
        return own;
    return text_or(getenv(PINNED_EPOCH_VARIABLE), "0");
}

#endif
