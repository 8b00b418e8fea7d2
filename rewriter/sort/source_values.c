#include "rewriter/sort/source_values.h"

#include "common/base/hash.h"

static const uint64_t in_doubt = UINT64_MAX;

static struct key number_key(int64_t number)
{
    return (struct key){.kind = number < 0 ? KEY_NEGATIVE : KEY_NUMBER, .number = (uint64_t)number};
}

/* Takes off a cast, or the braces around a single value. */
static struct c_range unwrapped(const struct token *tokens, struct c_range value)
{
    while (value.first < value.end && tokens[value.first].partner > value.first &&
           tokens[value.first].mark != '[') {
        size_t after = tokens[value.first].partner + 1;
        if (after == value.end)
            value = (struct c_range){value.first + 1, value.end - 1};
        else if (tokens[after].mark == '-') /* It is a subtraction, or a cast that may drop the sign. */
            break;
        else
            value.first = after;
    }
    return value;
}

static bool word_value(struct span word, const struct constants *constants, struct key *key)
{
    const char *text = text_copy(word.data, word.size);
    if (text_among(text, "NULL nullptr false true")) {
        *key = number_key(text_equal(text, "true"));
        return true;
    }
    uint64_t number = table_get(&constants->by_name, hash_bytes(word));
    if (!number || number > constants->values.count)
        return false;
    *key = constants->values.at[number - 1]; /* NOLINT(clang-analyzer-core.NullDereference): it is counted. */
    return true;
}

static bool token_value(const struct c_source *source, const struct constants *constants, size_t at,
                        struct key *key)
{
    struct span text = c_token_text(source, at);
    struct buffer character = {0};
    char *end;
    switch (source->tokens.at[at].kind) {
    case TOKEN_WORD:
        return word_value(text, constants, key);
    case TOKEN_CHARACTER:
        c_token_decode(source, at, &character);
        *key = number_key((uint8_t)*buffer_string(&character));
        return character.size <= 1;
    case TOKEN_NUMBER:
        *key = (struct key){.number = strtoull(text_copy(text.data, text.size), &end, 0)};
        return !end[strspn(end, "uUlL")];
    default:
        return false;
    }
}

static bool string_value(const struct c_source *source, struct c_range value, struct key *key)
{
    struct buffer text = {0};
    for (size_t at = value.first; at < value.end; at++) {
        if (source->tokens.at[at].kind != TOKEN_STRING)
            return false;
        c_token_decode(source, at, &text);
    }
    *key = (struct key){KEY_TEXT, 0, span_of(buffer_string(&text))};
    return true;
}

bool source_value(const struct c_source *source, const struct constants *constants, struct c_range value,
                  struct key *key)
{
    const struct token *tokens = source->tokens.at;
    value = unwrapped(tokens, value);
    *key = (struct key){0};
    if (value.first >= value.end)
        return true;
    if (tokens[value.first].kind == TOKEN_STRING)
        return string_value(source, value, key);
    bool negative = tokens[value.first].mark == '-';
    if (value.first + negative + 1 != value.end || !token_value(source, constants, value.end - 1, key))
        return false;
    struct span last = c_token_text(source, value.end - 1);
    if (negative && tokens[value.end - 1].kind == TOKEN_NUMBER &&
        strpbrk(text_copy(last.data, last.size), "uU"))
        return false;
    if (negative)
        *key = number_key((int64_t)-key->number);
    return true;
}

/* A name that is declared twice, as in two branches of an #if, has no sure value. */
static void declare(struct constants *constants, struct span name, bool is_known, struct key value)
{
    uint64_t hash = hash_bytes(name);
    vec_push(&constants->values, value);
    is_known = is_known && !table_get(&constants->by_name, hash);
    table_put(&constants->by_name, hash, is_known ? constants->values.count : in_doubt);
}

static void read_enum(const struct c_source *source, size_t open, struct constants *constants)
{
    const struct token *tokens = source->tokens.at;
    struct key value = number_key(-1);
    bool is_known = true;
    for (size_t at = open + 1, end; at < tokens[open].partner; at = end + 1) {
        for (end = at; end < tokens[open].partner && tokens[end].mark != ',';)
            end = c_token_after(source, end);
        if (tokens[at].kind != TOKEN_WORD) /* After a directive, the count is anyone's guess. */
            return;
        if (tokens[at + 1].mark == '=') {
            is_known = source_value(source, constants, (struct c_range){at + 2, end}, &value);
        } else {
            is_known = is_known && end == at + 1;
            value = number_key((int64_t)(value.number + 1));
        }
        declare(constants, c_token_text(source, at), is_known, value);
    }
}

struct constants source_constants(const struct c_source *source)
{
    const struct token *tokens = source->tokens.at;
    struct constants constants = {0};
    for (size_t at = 1; at < source->tokens.count; at++) {
        if (tokens[at].kind != TOKEN_WORD || !c_token_is(source, at, "enum"))
            continue;
        while (tokens[at].kind == TOKEN_WORD || tokens[at].mark == ':')
            at++;
        if (tokens[at].mark == '{')
            read_enum(source, at, &constants);
    }
    return constants;
}
