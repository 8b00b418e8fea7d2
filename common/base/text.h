/* Strings, lists of strings, and byte buffers. All results live in the pool. */
#ifndef RBCC_TEXT_H
#define RBCC_TEXT_H

#include "common/base/vec.h"

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Bytes that belong to someone else. */
struct span {
    const char *data;
    size_t size;
};

/* A NUL always follows the bytes. */
struct buffer {
    char *data;
    size_t size, room;
};

typedef VEC(const char *) strings;

char *text_copy(const char *text, size_t length) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));
char *text_vformat(const char *format, va_list values) __attribute__((format(printf, 1, 0)));
/* "1 file", "2 files". */
const char *text_counted(size_t count, const char *noun);
/* Returns what follows the prefix, or NULL. */
const char *text_after(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* True if `word` is one of the space-separated `words`. */
bool text_among(const char *word, const char *words);
/* Escapes control characters and invalid UTF-8, for a terminal or a log. */
const char *text_printable(const char *text);
/* The length of the valid UTF-8 character at `text`, or 0. */
size_t text_utf8_length(const char *text);
/* Quotes a word, where needed, so that it can be pasted into a shell. */
const char *text_quoted(const char *word);

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline const char *text_or(const char *text, const char *fallback)
{
    if (text)
        return text;
    return fallback;
}

/* The ending of a noun that follows this number. */
static inline const char *text_plural(size_t count)
{
    if (count == 1)
        return "";
    return "s";
}

static inline size_t smaller(size_t one, size_t other)
{
    if (one < other)
        return one;
    return other;
}

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_from(struct span whole, size_t offset)
{
    if (offset)
        return (struct span){whole.data + offset, whole.size - offset};
    return whole;
}

bool span_starts(struct span bytes, const char *prefix);
bool span_equal(struct span a, struct span b);
const char *span_find(struct span bytes, const char *text);
/* The text, with every `old` in it replaced. */
struct span span_replace(struct span text, const char *old, const char *new);
struct span span_without_bom(struct span text);
/* Removes the first line, with its newline, from `rest` and returns it. */
struct span span_take_line(struct span *rest);

/* Makes room for `size` more bytes, counts them, and returns the first. */
char *buffer_extend(struct buffer *buffer, size_t size);
void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_text(struct buffer *buffer, const char *text);
void buffer_byte(struct buffer *buffer, int byte);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF(2);
/* An empty buffer that belongs to the present scope, whichever inner scope first adds to it. */
struct buffer buffer_new(void);
void buffer_truncate(struct buffer *buffer, size_t size);

static inline const char *buffer_string(const struct buffer *buffer)
{
    if (buffer->data)
        return buffer->data;
    return "";
}

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer_string(buffer), buffer->size};
}

/* Splits at any of the separators and drops empty items. */
strings strings_split(const char *text, const char *separators);
/* The texts in a buffer that ends each with a NUL. They point into the buffer. */
strings strings_in_buffer(const struct buffer *buffer);
strings strings_of(char *const *terminated);
/* Appends the space-separated `words`. */
void strings_add_words(strings *list, const char *words);
void strings_append(strings *list, const strings *more);
bool strings_contain(const strings *list, const char *text);
void strings_add_once(strings *list, const char *text);
void strings_sort(strings *list);
/* Sorts, and keeps one of each. */
void strings_sort_unique(strings *list);
/* strings_contain, for a list that is sorted. */
bool strings_have_sorted(const strings *list, const char *text);
const char *strings_join(const strings *list, const char *separator);
/* The words of a command, quoted for a shell. */
const char *strings_command(const strings *list);

#endif
