/* An alias is a name for a directory, such as /proc/self/fd/100, that is the same in every build, because the
 * tool inherits the directory as a descriptor. No user writes such a name, so putting the real one back is
 * one literal replacement. */
#ifndef RBCC_ALIAS_H
#define RBCC_ALIAS_H

#include "common/project/map.h"

#define ALIAS_START "/proc/self/fd/"
/* For an alias that must be as short as its target, to be replaced without padding. */
#define ALIAS_SHORT_START "/dev/fd/"
/* As $PWD, this hides the working directory. */
#define ALIAS_HERE "/proc/self/cwd"

struct alias {
    const char *name;     /* Ends in a slash. */
    const char *original; /* What the caller's paths have in its place: it ends in a slash, or is empty. */
    const char *directory;
    int descriptor;
};

typedef VEC(struct alias) aliases;

/* How a text spells the special characters of a file's name. */
enum escape { ESCAPE_NONE, ESCAPE_STRING, ESCAPE_MAKE };

/* The name of an alias for `directory`, or NULL. It has `length` bytes if that is possible, and else more. */
const char *alias_open(aliases *list, const char *directory, const char *original, size_t length);
/* The alias with which `text` starts, or NULL. */
const struct alias *alias_at(const aliases *list, struct span text);
/* Plain prefixes that give each aliased path what `prefixes` give its original, shortest first. */
map alias_prefixes(const aliases *list, const map *prefixes);
/* The text, with the caller's own names in place of the aliases. */
struct span alias_restore(const aliases *list, struct span text, enum escape escape);
const char *alias_escape(const char *name, enum escape escape);
void alias_close_all(const aliases *list);

#endif
