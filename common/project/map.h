/* A map is a list of rules that replace the start of a path. The last rule that matches wins, and is applied
 * once. */
#ifndef RBCC_MAP_H
#define RBCC_MAP_H

#include "common/base/text.h"

struct rule {
    const char *from, *to;
    bool plain_prefix; /* A tool's own flag, which also matches part of a component. */
    bool eats_slash;   /* `/a/` was mapped to nothing, so `/a/x` becomes `x`. */
    const char *why;
    bool is_staging; /* It is cut off, so the directory itself becomes `/`. */
};

typedef VEC(struct rule) map;

/* Adds a rule that matches whole components. Either side may end in a slash. */
void map_add(map *rules, const char *from, const char *to, const char *why);
/* Adds a rule that loses to every other. */
void map_add_weakest(map *rules, const char *from, const char *to, const char *why);
/* Adds a rule that matches as a tool's own flag does. */
void map_add_prefix(map *rules, const char *from, const char *to);
/* Adds a rule that cuts a staging directory off. */
void map_add_staging(map *rules, const char *directory);
/* Shortest first, so that the longest wins; of two with the same length, the later stays later. */
void map_sort_stably(map *rules);
/* The rules whose left sides have spaces or backslashes, with a backslash before each of those. */
map map_escaped(const map *rules);
/* Shortest first, so that the longest wins. */
void map_sort(map *rules);
void map_append(map *rules, const map *stronger);

/* The rule for a path, which need not end in a NUL, or NULL. */
const struct rule *map_find(const map *rules, struct span path);
/* What replaces the start of a path that the rule matches; `length` is the size of that start. */
const char *rule_replacement(const struct rule *rule, struct span path, size_t *length);
/* Returns `path` itself if no rule matches. */
const char *map_path(const map *rules, const char *path);

/* The rule for a path that starts at `offset` in running text, such as a command line, or NULL. */
const struct rule *map_find_in_text(const map *rules, struct span text, size_t offset);
/* Maps every path in running text. Returns `text` itself if there is none. */
const char *map_text(const map *rules, const char *text);
/* True if the bytes hold the left side of any rule, even as part of another name. A quick first test. */
bool map_may_occur(const map *rules, struct span bytes);
/* True for the bytes that continue a file's name in running text. */
bool map_is_name_byte(char byte);

/* A path as tools spell it in a name for C: each byte but a letter or a digit becomes an underscore. */
const char *map_identifier(const char *path);
/* Plain prefixes for the symbols that objcopy and ld name after a file that they embed. */
map map_for_symbols(const map *rules);

/* The variable that holds a map, in the form that reproducible-builds.org specifies. */
#define MAP_VARIABLE "BUILD_PATH_PREFIX_MAP"
bool map_decode(const char *value, map *rules);
const char *map_encode_rule(const char *from, const char *to);

#endif
