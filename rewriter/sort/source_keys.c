#include "rewriter/sort/source_keys.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"

static bool is_null_character(const struct c_source *source, size_t token)
{
    struct buffer text = {0};
    c_token_decode(source, token, &text);
    return !*buffer_string(&text);
}

static bool is_null_word(const struct c_source *source, size_t token)
{
    return c_token_is(source, token, "NULL") || c_token_is(source, token, "nullptr");
}

enum content { HOLDS_ZERO, HOLDS_NULL, HOLDS_NAME, HOLDS_NUMBER, HOLDS_STRING };

/* The most telling token in a value. Names in brackets are taken for a cast. */
static enum content content_of(const struct c_source *source, struct c_range value)
{
    enum content most = HOLDS_ZERO;
    for (size_t at = value.first; at < value.end; at++) {
        const struct token *token = &source->tokens.at[at];
        struct span text = c_token_text(source, at);
        enum content content = HOLDS_ZERO;
        if (token->mark == '(' && token->partner && token->partner + 1 < value.end && at == value.first)
            at = token->partner;
        else if (token->kind == TOKEN_STRING) {
            if (text.size > 2)
                content = HOLDS_STRING;
            else
                content = HOLDS_NULL;
        } else if (token->kind == TOKEN_CHARACTER) {
            if (is_null_character(source, at))
                content = HOLDS_ZERO;
            else
                content = HOLDS_NUMBER;
        } else if (token->kind == TOKEN_NUMBER) {
            if (strtod(text_copy(text.data, text.size), NULL) != 0 || span_find(text, "1"))
                content = HOLDS_NUMBER;
            else
                content = HOLDS_ZERO;
        } else if (token->kind == TOKEN_WORD && token[-1].mark != '.' && !c_token_is(source, at, "false")) {
            if (is_null_word(source, at))
                content = HOLDS_NULL;
            else
                content = HOLDS_NAME;
        }
        if (content > most)
            most = content;
    }
    return most;
}

static bool is_blank(const struct c_source *source, const c_fields *fields)
{
    vec_each(field, fields)
        if (content_of(source, field->value) > HOLDS_NULL)
            return false;
    return true;
}

/* What the rows before the last have in common. */
struct habits {
    struct table strings,
        filled; /* For each field, the number of rows in which it is a string, or not zero. */
    size_t rows, minus_ones;
};

static uint64_t identity_of(const struct c_field *field)
{
    if (field->name.size)
        return hash_bytes(field->name);
    return field->number;
}

static bool starts_with_minus_one(const struct c_source *source, const c_fields *fields)
{
    size_t first = fields->at[0].value.first;
    return source->tokens.at[first].mark == '-' && c_token_is(source, first + 1, "1");
}

static void note_habits(const struct c_source *source, const c_fields *fields, struct habits *habits)
{
    habits->rows++;
    habits->minus_ones += starts_with_minus_one(source, fields);
    vec_each(field, fields) {
        enum content content = content_of(source, field->value);
        if (content == HOLDS_STRING)
            table_put(&habits->strings, identity_of(field),
                      table_get(&habits->strings, identity_of(field)) + 1);
        if (content > HOLDS_NULL)
            table_put(&habits->filled, identity_of(field),
                      table_get(&habits->filled, identity_of(field)) + 1);
    }
}

static void judge_last(const struct c_source *source, const c_fields *last, const struct habits *others,
                       struct table_shape *shape)
{
    size_t usual_strings = 0, filled = 0, names = 0;
    for (size_t i = 0; i < others->strings.room; i++)
        usual_strings += others->strings.slots[i].value == others->rows;
    vec_each(field, last) {
        enum content content = content_of(source, field->value);
        bool is_string_elsewhere = table_get(&others->strings, identity_of(field)) == others->rows,
             is_missing = content == HOLDS_NULL
                              ? table_get(&others->filled, identity_of(field)) == others->rows
                              : content == HOLDS_ZERO && is_string_elsewhere;
        shape->last_lacks_first |= is_missing && field == last->at;
        shape->last_is_unusual |= is_missing;
        usual_strings -= is_string_elsewhere && usual_strings;
        filled += content > HOLDS_NULL;
        names += content == HOLDS_NAME;
    }
    shape->last_is_unusual |= usual_strings > 0;
    shape->last_is_unusual |= starts_with_minus_one(source, last) && !others->minus_ones;
    shape->last_is_doubtful = last->count > 1 && filled == 1 && names == 1;
}

static struct table_shape shape_of(const struct c_source *source, const struct order *order,
                                   const c_ranges *rows, const strings *members)
{
    struct table_shape shape = {.rows = rows->count, .blank = pool_alloc(rows->count, sizeof(bool))};
    struct habits others = {0};
    c_fields fields = {0}, last = {0};
    for (size_t row = rows->count; row--;) {
        c_row_fields(source, rows->at[row], members, &fields);
        if ((shape.blank[row] = is_blank(source, &fields)) || order->rule.end != END_GUESSED)
            continue;
        if (last.count)
            note_habits(source, &fields, &others);
        else
            c_row_fields(source, rows->at[row], members, &last);
    }
    if (others.rows)
        judge_last(source, &last, &others, &shape);
    return shape;
}

/* Fails if the key may be in a field whose name or number is not known. */
static bool find_key(const c_fields *fields, const char *name, const struct c_field **found)
{
    size_t number = sort_rule_key_number(name);
    bool all_known = true;
    *found = NULL;
    vec_each(field, fields) {
        if (number ? field->number == number : span_equal(field->name, span_of(name)))
            *found = field;
        all_known &= number ? field->number != 0 : field->name.size != 0;
    }
    if (!*found && !all_known)
        return fail(
            number ? "its fields are named and their type is in another file, so give key %s by name"
                   : "its fields have no names and their type is in another file, so give key '%s' by number",
            name);
    return true;
}

static bool read_key(const struct c_source *source, const struct constants *constants, const c_fields *fields,
                     const char *name, struct key *key, bool *seen)
{
    const struct c_field *field;
    if (!find_key(fields, name, &field))
        return false;
    if (!field)
        return true;
    *seen = true;
    if (!source_value(source, constants, field->value, key))
        return fail("the key '%s' is no literal, nor a plain constant of an enum in this file, so its order "
                    "is not known",
                    name);
    return true;
}

size_t *source_keys_order(const struct c_source *source, const struct constants *constants,
                          const struct order *order, const c_ranges *rows, const strings *members,
                          size_t *movable)
{
    const strings *names = &order->rule.keys;
    struct table_shape shape = shape_of(source, order, rows, members);
    if (!order_movable_rows(order, &shape, movable))
        return NULL;
    struct key *keys = pool_alloc(*movable * names->count, sizeof *keys);
    bool *seen = pool_alloc(names->count, sizeof *seen);
    c_fields fields = {0};
    for (size_t row = 0; row < *movable; row++) {
        c_row_fields(source, rows->at[row], members, &fields);
        for (size_t i = 0; i < names->count && !shape.blank[row]; i++) {
            if (!read_key(source, constants, &fields, names->at[i], &keys[row * names->count + i],
                          &seen[i])) {
                error_set_place("line %zu", c_token_line(source, rows->at[row].first));
                return NULL;
            }
        }
    }
    for (size_t i = 0; i < names->count; i++) {
        if (seen[i] || !*movable || order->rule.row_type)
            continue;
        if (!strings_contain(members, names->at[i])) {
            error_set("no row has the field '%s'", names->at[i]);
            return NULL;
        }
    }
    return order_rows(order, &shape, keys, *movable);
}
