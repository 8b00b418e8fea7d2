#include "formats/c_tables.h"

#include "common/base/error.h"

static const char qualifiers[] = "static const constexpr volatile extern inline struct __extension__",
                  scalars[] =
                      "char short int long signed unsigned float double enum size_t int8_t int16_t int32_t "
                      "int64_t uint8_t uint16_t uint32_t uint64_t";

static const char *word_at(const struct c_source *source, size_t token)
{
    struct span text = c_token_text(source, token);
    if (source->tokens.at[token].kind == TOKEN_WORD)
        return text_copy(text.data, text.size);
    return "";
}

/* The brace of an initialiser that follows `name[...]`, with any attributes between; or 0. */
static size_t initialiser_after(const struct c_source *source, size_t name)
{
    const struct token *tokens = source->tokens.at;
    if (tokens[name].kind != TOKEN_WORD || tokens[name + 1].mark != '[' || tokens[name - 1].mark == '.')
        return 0;
    size_t at = name + 1;
    while (tokens[at].mark == '[')
        at = c_token_after(source, at);
    if (tokens[at].mark == '{' && tokens[name - 1].kind == TOKEN_WORD && !c_token_is(source, name - 1, "new"))
        return at;
    while (tokens[at].kind == TOKEN_WORD || tokens[at].mark == '(')
        at = c_token_after(source, at);
    if (tokens[at].mark == '=' && tokens[at + 1].mark == '{')
        return at + 1;
    return 0;
}

static bool is_type_body(const struct c_source *source, size_t open)
{
    if (open <= 1)
        return false;
    if (c_token_is(source, open - 1, "struct"))
        return true;
    return c_token_is(source, open - 2, "struct");
}

static size_t declaration_start(const struct c_source *source, size_t name)
{
    for (size_t at = name;;) {
        const struct token *before = &source->tokens.at[at - 1];
        if (before->kind == TOKEN_END || before->kind == TOKEN_DIRECTIVE)
            return at;
        if (before->mark == ';' || before->mark == '{')
            return at;
        if (before->mark == '}' && !is_type_body(source, before->partner))
            return at;
        if (before->partner && before->partner < at - 1)
            at = before->partner;
        else
            at = at - 1;
    }
}

c_tables c_tables_find(const struct c_source *source)
{
    c_tables tables = {0};
    for (size_t at = 1; at + 1 < source->tokens.count; at++) {
        size_t open = initialiser_after(source, at);
        if (!open)
            continue;
        vec_push(&tables, (struct c_table){declaration_start(source, at), at, open});
        at = c_token_after(source, open) - 1;
    }
    return tables;
}

/* Without braces of its own, a row of any other type may be only a part of an element. */
static bool has_scalar_rows(const struct c_source *source, const struct c_table *table)
{
    if (source->tokens.at[c_token_after(source, table->name + 1)].mark == '[')
        return false;
    for (size_t at = table->first; at < table->name; at = c_token_after(source, at)) {
        if (source->tokens.at[at].mark == '*' || text_among(word_at(source, at), scalars))
            return true;
    }
    return false;
}

static struct c_range next_item(const struct c_source *source, size_t first, size_t close)
{
    size_t end = first;
    while (end < close && source->tokens.at[end].mark != ',')
        end = c_token_after(source, end);
    return (struct c_range){first, end < close ? end : close};
}

static bool check_tokens(const struct c_source *source, size_t open, size_t close)
{
    for (size_t at = open + 1; at < close; at++) {
        const struct token *token = &source->tokens.at[at];
        if (token->kind == TOKEN_DIRECTIVE)
            return fail("line %zu: a preprocessor directive is among the rows", c_token_line(source, at));
        if (token->kind == TOKEN_WORD &&
            (c_token_is(source, at, "__LINE__") || c_token_is(source, at, "__COUNTER__")))
            return fail("line %zu: %s would change if its row moved", c_token_line(source, at),
                        word_at(source, at));
    }
    return true;
}

bool c_table_rows(const struct c_source *source, const struct c_table *table, c_ranges *rows)
{
    const struct token *tokens = source->tokens.at;
    size_t close = tokens[table->open].partner;
    if (!close)
        return fail("line %zu: the table's brackets do not match, or the file is cut short",
                    c_token_line(source, table->open));
    if (!check_tokens(source, table->open, close))
        return false;
    bool scalar = has_scalar_rows(source, table);
    for (size_t at = table->open + 1; at < close;) {
        struct c_range row = next_item(source, at, close);
        bool braced = tokens[at].mark == '{' && tokens[at].partner + 1 == row.end,
             one_string = tokens[at].kind == TOKEN_STRING && at + 1 == row.end &&
                          c_token_is(source, table->name - 1, "char");
        if (tokens[at].mark == '[')
            return fail("line %zu: the row names its own index", c_token_line(source, at));
        if (row.end == at || (!braced && !scalar && !one_string))
            return fail("line %zu: the row is not one pair of braces", c_token_line(source, at));
        vec_push(rows, row);
        at = row.end + 1;
    }
    return true;
}

/* The brace of `struct NAME {`, or of `struct { ... } NAME;`. */
static size_t type_body(const struct c_source *source, const char *name)
{
    const struct token *tokens = source->tokens.at;
    for (size_t at = 1; at + 1 < source->tokens.count; at++) {
        if (tokens[at].mark == '{' && tokens[at].partner && is_type_body(source, at) &&
            (c_token_is(source, at - 1, name) || c_token_is(source, tokens[at].partner + 1, name)))
            return at;
        /* No type is defined in an initialiser, and those are most of the file. */
        if (tokens[at].mark == '=')
            at = c_token_after(source, at + 1) - 1;
    }
    return 0;
}

strings c_table_members(const struct c_source *source, const struct c_table *table)
{
    const struct token *tokens = source->tokens.at;
    strings members = {0};
    size_t body = 0;
    for (size_t at = table->first; !body && at < table->name; at = c_token_after(source, at)) {
        const char *word = word_at(source, at);
        if (tokens[at].mark == '{')
            body = at;
        else if (*word && !text_among(word, qualifiers))
            body = type_body(source, word);
        else
            body = 0;
    }
    const char *name = NULL;
    for (size_t at = body + 1; body && at < tokens[body].partner; at = c_token_after(source, at)) {
        char mark = tokens[at].mark;
        if (tokens[at].kind == TOKEN_DIRECTIVE)
            return (strings){0};
        if (mark == '(' && tokens[at + 1].mark == '*' && tokens[at].partner)
            name = word_at(source, tokens[at].partner - 1);
        else if (tokens[at].kind == TOKEN_WORD && !c_token_is(source, at, "__attribute__") &&
                 tokens[at - 1].mark != ':')
            name = word_at(source, at);
        else if (mark == ',' || mark == ';')
            vec_push(&members, text_or(name, ""));
    }
    return members;
}

void c_row_fields(const struct c_source *source, struct c_range row, const strings *members, c_fields *fields)
{
    const struct token *tokens = source->tokens.at;
    fields->count = 0;
    if (tokens[row.first].mark != '{') {
        vec_push(fields, (struct c_field){.number = 1, .value = row});
        return;
    }
    for (size_t at = row.first + 1, close = row.end - 1, number = 1; at < close; number += number != 0) {
        struct c_field field = {.value = next_item(source, at, close)};
        if (tokens[at].mark == '.' && field.value.end > at + 3 && tokens[at + 2].mark == '=') {
            field.name = c_token_text(source, at + 1);
            field.value.first += 3;
            for (number = members->count;
                 number && !span_equal(field.name, span_of(members->at[number - 1]));)
                number--;
        } else if (number && number <= members->count) {
            field.name = span_of(members->at[number - 1]);
        }
        field.number = number;
        vec_push(fields, field);
        at = field.value.end + 1;
    }
}
