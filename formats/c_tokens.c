#include "formats/c_tokens.h"

#include "common/base/error.h"

#include <ctype.h>

enum { LARGEST_SOURCE = 1 << 30, LONGEST_RAW_DELIMITER = 16, USUAL_LITERAL = 1024 };

static char byte_at(struct span text, size_t at)
{
    return (char)(at < text.size ? text.data[at] : 0);
}

/* The length of the backslash and line end that join two lines here, or 0. */
static inline size_t splice_length(struct span text, size_t at)
{
    size_t length = 1U + (byte_at(text, at + 1) == '\r');
    if (byte_at(text, at) == '\\' && byte_at(text, at + length) == '\n')
        return length + 1;
    return 0;
}

size_t c_comment_end(struct span text, size_t at)
{
    if (byte_at(text, at) != '/')
        return at;
    if (byte_at(text, at + 1) == '*') {
        const char *end = span_find(span_from(text, at + 2), "*/");
        if (end)
            return (size_t)(end - text.data) + 2;
        return text.size;
    }
    if (byte_at(text, at + 1) == '/')
        while (at < text.size && text.data[at] != '\n' && text.data[at] != '\r')
            at += splice_length(text, at) ? splice_length(text, at) : 1;
    return at;
}

/* A quote that is never closed ends with its line, as in text that #if 0 skips. */
static size_t literal_end(struct span text, size_t at)
{
    char quote = text.data[at++];
    const char *start = text.data + at, *end = memchr(start, quote, smaller(text.size - at, USUAL_LITERAL));
    if (end && !memchr(start, '\\', (size_t)(end - start)) && !memchr(start, '\n', (size_t)(end - start)))
        return (size_t)(end - text.data) + 1;
    while (at < text.size && text.data[at] != quote && text.data[at] != '\n')
        at += text.data[at] != '\\' ? 1 : splice_length(text, at) ? splice_length(text, at) : 2;
    if (at >= text.size)
        return text.size;
    return at + (text.data[at] == quote);
}

static size_t raw_literal_end(struct span text, size_t quote)
{
    size_t length = 0;
    while (length < LONGEST_RAW_DELIMITER && !strchr("( \n", byte_at(text, quote + 1 + length)))
        length++;
    if (byte_at(text, quote + 1 + length) != '(')
        return literal_end(text, quote);
    const char *end = span_find(span_from(text, quote + length + 2),
                                text_format(")%.*s\"", (int)length, text.data + quote + 1));
    if (end)
        return (size_t)(end - text.data) + length + 2;
    return text.size;
}

static size_t directive_end(struct span text, size_t at)
{
    while (at < text.size && text.data[at] != '\n') {
        size_t next;
        if (text.data[at] == '"' || text.data[at] == '\'')
            next = literal_end(text, at);
        else
            next = c_comment_end(text, at) + splice_length(text, at);
        if (next > at)
            at = next;
        else
            at = at + 1;
    }
    return at;
}

static bool is_word_byte(char byte)
{
    if (isalnum((unsigned char)byte) || byte == '_')
        return true;
    return byte == '$' || (unsigned char)byte >= 0x80;
}

static size_t number_end(struct span text, size_t at)
{
    for (at++; at < text.size; at++) {
        char byte = text.data[at];
        bool is_sign = (byte == '+' || byte == '-') && strchr("eEpP", text.data[at - 1]);
        if (!is_word_byte(byte) && byte != '.' && !is_sign &&
            !(byte == '\'' && is_word_byte(byte_at(text, at + 1))))
            break;
    }
    return at;
}

static size_t token_end(struct span text, size_t start, struct token *token)
{
    size_t at = start;
    if (text.data[at] == '#') {
        token->kind = TOKEN_DIRECTIVE;
        return directive_end(text, at);
    }
    if (isdigit((unsigned char)text.data[at]) ||
        (text.data[at] == '.' && isdigit((unsigned char)byte_at(text, at + 1)))) {
        token->kind = TOKEN_NUMBER;
        return number_end(text, at);
    }
    while (is_word_byte(byte_at(text, at)))
        at++;
    char next = byte_at(text, at);
    if ((next == '"' || next == '\'') &&
        (at == start || text_among(text_copy(text.data + start, at - start), "L u U u8 R LR uR UR u8R"))) {
        if (next == '"')
            token->kind = TOKEN_STRING;
        else
            token->kind = TOKEN_CHARACTER;
        if (at > start && text.data[at - 1] == 'R')
            return raw_literal_end(text, at);
        return literal_end(text, at);
    }
    if (at > start)
        token->kind = TOKEN_WORD;
    else
        token->kind = TOKEN_MARK;
    token->mark = (char)(at > start ? 0 : next);
    if (at > start)
        return at;
    return at + 1;
}

/* Conditionals can leave brackets unmatched; those get no partner. */
static void pair_brackets(struct c_source *source)
{
    VEC(uint32_t) open = {0};
    struct token *tokens = source->tokens.at;
    for (uint32_t i = 1; i < source->tokens.count; i++) {
        char mark = tokens[i].mark;
        if (mark == '(' || mark == '[' || mark == '{')
            vec_push(&open, i);
        int opener = '(';
        if (mark != ')') {
            if (mark == ']')
                opener = '[';
            else if (mark == '}')
                opener = '{';
            else
                opener = 0;
        }
        if (!opener || !open.count)
            continue;
        if (tokens[open.at[open.count - 1]].mark == opener) {
            tokens[i].partner = open.at[--open.count];
            tokens[tokens[i].partner].partner = i;
        }
    }
}

bool c_tokens_read(struct c_source *source, struct span text)
{
    *source = (struct c_source){text, {0}};
    if (text.size > LARGEST_SOURCE)
        return fail("a source may have at most 1 GiB");
    if (memchr(text.data, 0, text.size))
        return fail(span_starts(text, "\xff\xfe") || span_starts(text, "\xfe\xff")
                        ? "it is UTF-16; save it as UTF-8"
                        : "not an ELF file, an ar archive or a C source");
    vec_push(&source->tokens, (struct token){0});
    for (size_t at = text.size - span_without_bom(text).size; at < text.size;) {
        size_t skipped;
        if (isspace((unsigned char)text.data[at]))
            skipped = at + 1;
        else
            skipped = c_comment_end(text, at) + splice_length(text, at);
        if (skipped > at) {
            at = skipped;
            continue;
        }
        struct token token = {.start = (uint32_t)at};
        token.end = (uint32_t)(at = token_end(text, at, &token));
        vec_push(&source->tokens, token);
    }
    vec_push(&source->tokens, (struct token){.start = (uint32_t)text.size, .end = (uint32_t)text.size});
    pair_brackets(source);
    return true;
}

size_t c_token_line(const struct c_source *source, size_t token)
{
    size_t line = 1;
    for (size_t at = 0; at < source->tokens.at[token].start; at++)
        line += source->text.data[at] == '\n';
    return line;
}

static void add_code_point(struct buffer *out, uint32_t point)
{
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    buffer_byte(out, (int)((more ? 0xff80U >> more : 0) | point >> 6 * more) & 0xff);
    while (more--)
        buffer_byte(out, (int)(0x80 | (point >> 6 * more & 0x3f)));
}

/* `at` follows the backslash. Returns the end of the escape. */
static size_t decode_escape(struct span text, size_t at, struct buffer *out)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    char letter = byte_at(text, at);
    bool is_octal = letter >= '0' && letter <= '7';
    size_t most = is_octal ? 3 : letter == 'u' ? 4 : letter == 'U' || letter == 'x' ? 8 : 0, length = 0;
    if (!most) {
        const char *known = NULL;
        if (letter)
            known = strchr(letters, letter);
        buffer_byte(out, known ? meanings[known - letters] : letter);
        return at + 1;
    }
    char digits[9] = "";
    for (at += !is_octal;
         length < most && isxdigit((unsigned char)byte_at(text, at)) && (!is_octal || text.data[at] < '8');)
        digits[length++] = text.data[at++];
    uint32_t value = (uint32_t)strtoul(digits, NULL, is_octal ? 8 : 16);
    if (letter == 'u' || letter == 'U')
        add_code_point(out, value);
    else
        buffer_byte(out, (int)(value & 0xff));
    return at;
}

void c_token_decode(const struct c_source *source, size_t token, struct buffer *out)
{
    struct span text = c_token_text(source, token);
    size_t at = 0;
    while (is_word_byte(text.data[at]))
        at++;
    const char *open = NULL;
    if (at && text.data[at - 1] == 'R')
        open = memchr(text.data, '(', text.size);
    if (open) {
        size_t head = (size_t)(open - text.data) + 1, tail = head - at;
        buffer_add(out, open + 1, text.size > head + tail ? text.size - head - tail : 0);
        return;
    }
    for (at++; at + 1 < text.size;) {
        if (splice_length(text, at))
            at += splice_length(text, at);
        else if (text.data[at] == '\\')
            at = decode_escape(text, at + 1, out);
        else
            buffer_byte(out, text.data[at++]);
    }
}
