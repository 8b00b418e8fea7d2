/* A call is one use of a compiler: the tool, its command line, the roots and the maps. */
#ifndef RBCC_CALL_H
#define RBCC_CALL_H

#include "common/project/roots.h"
#include "wrappers/cc/args/prefixes.h"

struct call {
    struct tool tool;
    struct cmdline line;
    struct roots roots;
    struct abilities abilities;
    struct prefixes macro, debug;
    const char *directory_name; /* The working directory, as the debug maps name it. */
    const char *product;        /* The output's name, as far as seeds and profiles go. */
    strings with_tables;        /* Sources that an RBCC_SORT rule names. */
    strings excluded;           /* Sources that RBCC_EXCLUDE names. */
    strings date_options;       /* What the pins add, whether or not anything is mapped. */
    bool is_unmapped;           /* RBCC_EXCLUDE names every source. */
    const char *untouched;      /* Why the tool runs as it was called, or NULL. */
};

/* `product` may be NULL. */
bool call_examine(struct call *call, const struct tool *tool, const char *product);
/* True if a map of either kind applies to a path, or to what is inside it. */
bool call_maps(const struct call *call, const char *path);
/* True for a build system's test of the compiler. */
bool call_is_probe(const struct call *call);

static inline bool call_can(const struct call *call, unsigned abilities)
{
    return (call->abilities.can & abilities) == abilities;
}

#endif
