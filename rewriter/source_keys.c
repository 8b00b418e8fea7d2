#include "rewriter/source_keys.h"

#include "common/error.h"
#include "common/hash.h"
#include "common/table.h"

/* What is no literal is compared by its spelling. */
static struct key key_of(const struct c_source *source, struct c_range value)
{
    const struct token *tokens = source->tokens.at;
    struct buffer text = {0};
    size_t at = value.first;
    /* A cast, or braces around a single value. */
    while (at < value.end && tokens[at].partner > at && tokens[at].mark != '[') {
        bool wraps = tokens[at].partner + 1 == value.end;
        at = wraps ? at + 1 : tokens[at].partner + 1;
        value.end -= wraps;
    }
    if (at >= value.end)
        return (struct key){0};
    bool negative = tokens[at].mark == '-', alone = at + negative + 1 == value.end;
    if (alone && (c_token_is(source, at, "NULL") || c_token_is(source, at, "nullptr") ||
                  c_token_is(source, at, "false")))
        return (struct key){0};
    if (alone && tokens[at].kind == TOKEN_CHARACTER) {
        c_token_decode(source, at, &text);
        return (struct key){.number = (uint8_t)*buffer_string(&text)};
    }
    if (alone && tokens[at + negative].kind == TOKEN_NUMBER) {
        struct span digits = c_token_text(source, at + negative);
        char *end;
        uint64_t number = strtoull(text_copy(digits.data, digits.size), &end, 0);
        if (!end[strspn(end, "uUlL")])
            return (struct key){
                negative && number ? KEY_NEGATIVE : KEY_NUMBER, negative ? -number : number, {0}};
    }
    for (; at < value.end; at++) {
        if (tokens[at].kind == TOKEN_STRING)
            c_token_decode(source, at, &text);
        else
            buffer_add(&text, c_token_text(source, at).data, c_token_text(source, at).size);
    }
    return (struct key){KEY_TEXT, 0, span_of(buffer_string(&text))};
}

static bool is_blank(const struct c_source *source, const c_fields *fields)
{
    vec_each(field, fields) {
        size_t first = field->value.first;
        if (source->tokens.at[first].kind == TOKEN_STRING && c_token_text(source, first).size > 2)
            return false;
        struct key key = key_of(source, field->value);
        if (key.number || key.text.size)
            return false;
    }
    return true;
}

/* How a row starts, and which of its fields hold a string. */
struct habits {
    struct table strings; /* For each field, the number of rows in which it is one. */
    size_t rows, minus_ones;
};

static void note_habits(const struct c_source *source, const c_fields *fields, struct habits *habits)
{
    habits->rows++;
    vec_each(field, fields) {
        size_t first = field->value.first;
        uint64_t name = field->name.size ? hash_bytes(field->name) : field->number;
        if (source->tokens.at[first].kind == TOKEN_STRING && c_token_text(source, first).size > 2)
            table_put(&habits->strings, name, table_get(&habits->strings, name) + 1);
        habits->minus_ones +=
            field == fields->at && source->tokens.at[first].mark == '-' && c_token_is(source, first + 1, "1");
    }
}

static bool breaks_habits(const struct habits *others, const struct habits *last)
{
    for (size_t i = 0; others->rows && i < others->strings.room; i++)
        if (others->strings.slots[i].value == others->rows &&
            !table_get(&last->strings, others->strings.slots[i].key))
            return true;
    return last->minus_ones && !others->minus_ones;
}

static struct table_shape shape_of(const struct c_source *source, const struct order *order,
                                   const c_ranges *rows, const strings *members)
{
    struct table_shape shape = {rows->count, pool_alloc(rows->count, sizeof(bool)), false};
    struct habits others = {0}, last = {0};
    c_fields fields = {0};
    for (size_t row = rows->count; row--;) {
        c_row_fields(source, rows->at[row], members, &fields);
        shape.blank[row] = is_blank(source, &fields);
        if (!shape.blank[row] && order->rule.end == END_GUESSED)
            note_habits(source, &fields, last.rows ? &others : &last);
    }
    shape.last_is_unusual = rows->count && !shape.blank[rows->count - 1] && breaks_habits(&others, &last);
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
    return *found || all_known ||
           fail(
               number
                   ? "its fields are named and their type is in another file, so give key %s by name"
                   : "its fields have no names and their type is in another file, so give key '%s' by number",
               name);
}

size_t *source_keys_order(const struct c_source *source, const struct order *order, const c_ranges *rows,
                          const strings *members, size_t *movable)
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
            const struct c_field *field;
            if (!find_key(&fields, names->at[i], &field)) {
                error_set_place("line %zu", c_token_line(source, rows->at[row].first));
                return NULL;
            }
            keys[row * names->count + i] = field ? key_of(source, field->value) : (struct key){0};
            seen[i] |= field != NULL;
        }
    }
    for (size_t i = 0; i < names->count; i++) {
        if (!seen[i] && *movable && !order->rule.row_type && !strings_contain(members, names->at[i])) {
            error_set("no row has the field '%s'", names->at[i]);
            return NULL;
        }
    }
    return order_rows(order, keys, *movable);
}
