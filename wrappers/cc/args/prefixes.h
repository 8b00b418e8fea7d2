/* Turns rules into the plain prefixes, and the flags, that give the same result on every compiler. */
#ifndef RBCC_PREFIXES_H
#define RBCC_PREFIXES_H

#include "common/project/map.h"
#include "wrappers/cc/args/cmdline.h"
#include "wrappers/tool/probe.h"

/* The prefixes of one kind, weakest first. */
struct prefixes {
    map ours, own; /* `own` are the caller's. */
    map all;
};

/* `kind` is MAP_DEBUG or MAP_MACRO. `unmapped` are files that keep their names. */
struct prefixes prefixes_make(unsigned kind, const map *rules, const strings *unmapped,
                              const struct cmdline *line, const struct abilities *compiler);
/* The kinds of map that a compiler's argument sets, or 0. */
unsigned prefixes_kinds_of(const struct argument *argument);
/* True if a prefix inside `directory` gives other names than those that the directory's own name leads to. */
bool prefixes_differ_inside(const map *prefixes, const char *directory);
/* Appends -fNAME-prefix-map for each prefix that this compiler can be told. */
void prefixes_add_flags(const struct abilities *compiler, const char *name, const map *prefixes,
                        strings *flags);

#endif
