/* What an audit looks for, and what it accepts. */
#ifndef RBCC_AUDIT_OPTIONS_H
#define RBCC_AUDIT_OPTIONS_H

#include "audit/cause.h"
#include "common/search/pattern.h"

/* A pattern for something of the builder's own. */
struct personal_name {
    const struct pattern *pattern;
    enum sought sought;
    bool only_in_metadata;
    const char *wide_text; /* What the pattern matches in UTF-16, or NULL. */
};

struct audit_options {
    strings roots;
    bool guess;      /* Also work roots out from each file. */
    strings targets; /* What the map makes of the roots, which is therefore no guess. */
    patterns matches, allowed;
    VEC(struct personal_name) personal;
    strings baseline; /* Sorted keys of findings that are accepted. */
    bool gathers_keys;
    unsigned traits; /* The traits that every file has. */
    defines known_defines;
    bool knows_all_defines; /* No header need be read for more. */
    uint64_t size_limit;
    bool list_all;
    const struct search *search; /* Set by scan_prepare. */
};

#endif
