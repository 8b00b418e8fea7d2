/* Splits C or C++ source into tokens, as far as is needed to find initialisers. Macros are not expanded. */
#ifndef RBCC_C_TOKENS_H
#define RBCC_C_TOKENS_H

#include "common/base/text.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_DIRECTIVE,
    TOKEN_MARK
};

struct token {
    uint32_t start, end;
    uint32_t partner; /* For a bracket, the number of the token that matches it; else 0. */
    uint8_t kind;
    char mark; /* Punctuation comes a byte at a time. */
};

struct c_source {
    struct span text;
    VEC(struct token) tokens; /* The first and the last are TOKEN_END. */
};

bool c_tokens_read(struct c_source *source, struct span text);
/* The end of the comment that starts at `at`, or `at` itself. */
size_t c_comment_end(struct span text, size_t at);
size_t c_token_line(const struct c_source *source, size_t token);
/* Appends the bytes that a string or character literal stands for. */
void c_token_decode(const struct c_source *source, size_t token, struct buffer *out);

static inline struct span c_token_text(const struct c_source *source, size_t token)
{
    const struct token *found = &source->tokens.at[token];
    return (struct span){source->text.data + found->start, found->end - found->start};
}

static inline bool c_token_is(const struct c_source *source, size_t token, const char *text)
{
    return span_equal(c_token_text(source, token), span_of(text));
}

/* The next token, past any brackets that this one opens. */
static inline size_t c_token_after(const struct c_source *source, size_t token)
{
    size_t partner = source->tokens.at[token].partner;
    return (partner > token ? partner : token) + 1;
}

#endif
