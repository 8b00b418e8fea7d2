/* Everything that is known about one call of a compiler. */
#ifndef RBCC_CALL_H
#define RBCC_CALL_H

#include "common/roots.h"
#include "wrappers/cmdline.h"
#include "wrappers/probe.h"

/* Plain prefixes of one kind, weakest first. */
struct prefixes {
    map ours, own; /* `own` are the caller's. */
    map all;
};

struct call {
    struct tool tool;
    struct cmdline line;
    struct roots roots;
    struct abilities abilities;
    struct prefixes maps[MAP_BOTH]; /* By kind. */
    const char *product;            /* The output's name, as far as seeds and profiles go. */
    strings with_tables;            /* Sources that an RBCC_SORT rule names. */
    strings excluded;               /* Sources that RBCC_EXCLUDE names. */
    strings neighbours;    /* Directories whose names start with a root's, such as /a/bc beside /a/b. */
    bool is_unmapped;      /* RBCC_EXCLUDE names every source. */
    const char *untouched; /* Why the tool runs as it was called, or NULL. */
};

/* `product` may be NULL. */
bool call_examine(struct call *call, const struct tool *tool, const char *product);

static inline bool call_can(const struct call *call, unsigned abilities)
{
    return (call->abilities.can & abilities) == abilities;
}

#endif
