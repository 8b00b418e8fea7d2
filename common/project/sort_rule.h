/* A rule says which generated tables are sorted, and how. It is a built-in name, or words such as
 * `file=gen/events.c table=^events_ key=name`. */
#ifndef RBCC_SORT_RULE_H
#define RBCC_SORT_RULE_H

#include "common/project/roots.h"

enum table_end { END_GUESSED, END_LAST_ROW, END_NONE };

struct sort_rule {
    const char *text;
    strings files;     /* Globs for the sources that hold such tables. */
    const char *table; /* A pattern for their names. */
    strings keys;      /* Fields, by name or by number from 1. */
    enum table_end end;
    bool orders_tables;

    /* What only a built-in rule knows. */
    const char *last_tables; /* The start of the names that come last. */
    const char *sorted_mark; /* The start of a name that only a generator which sorts writes. */
    const char *key_suffix;  /* The key is compared as the name of the file that it was made from. */
    const char *row_type;    /* Other tables with a matching name are left alone. */
    size_t key_word;         /* Every field is a pointer, and this one, counted from 1, is the key. */
};

typedef VEC(struct sort_rule) sort_rules;

bool sort_rule_parse(const char *text, struct sort_rule *rule);
/* 0 for a key that is a name. */
size_t sort_rule_key_number(const char *key);
bool sort_rules_from(const struct settings *settings, sort_rules *rules);
sort_rules sort_rules_for_source(const sort_rules *rules, const struct roots *roots, const char *source);

#endif
