/* Arrays with initialisers in C source: their rows and fields, as ranges of tokens. */
#ifndef RBCC_C_TABLES_H
#define RBCC_C_TABLES_H

#include "formats/c_tokens.h"

struct c_range {
    size_t first, end;
};

struct c_table {
    size_t first, name, open; /* The declaration's first token, the name, and the initialiser's brace. */
};

struct c_field {
    struct span name; /* Empty if it is neither designated nor known from the type. */
    size_t number;    /* Counts from 1, and is 0 if it is not known. */
    struct c_range value;
};

typedef VEC(struct c_table) c_tables;
typedef VEC(struct c_range) c_ranges;
typedef VEC(struct c_field) c_fields;

c_tables c_tables_find(const struct c_source *source);
/* Fails unless each row is plainly one element, which means the same in any place. */
bool c_table_rows(const struct c_source *source, const struct c_table *table, c_ranges *rows);
/* The names of a row's members, if the source itself defines the type. */
strings c_table_members(const struct c_source *source, const struct c_table *table);
/* Replaces the contents of `fields`. */
void c_row_fields(const struct c_source *source, struct c_range row, const strings *members,
                  c_fields *fields);

#endif
