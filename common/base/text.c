#include "common/base/text.h"

#include <stdio.h>

char *text_copy(const char *text, size_t length)
{
    return memcpy(pool_alloc(length + 1, 1), text, length);
}

char *text_vformat(const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = pool_alloc(size, 1);
    vsnprintf(text, size, format, values);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    return text;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(text, prefix, length) == 0)
        return text + length;
    return NULL;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && text_equal(text + length - tail, suffix);
}

bool text_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    if (!length || strchr(word, ' '))
        return false;
    for (const char *at = words; (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

size_t text_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 0;
    if (bytes[0] < 0xf8) {
        if (bytes[0] >= 0xf0)
            length = 4;
        else if (bytes[0] >= 0xe0)
            length = 3;
        else if (bytes[0] >= 0xc0)
            length = 2;
        else
            length = 0;
    }
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < least[length] || code > 0x10ffff)
        return 0;
    if (code >= 0xd800 && code < 0xe000)
        return 0;
    return length;
}

const char *text_printable(const char *text)
{
    struct buffer out = {0};
    while (*text) {
        const unsigned char *bytes = (const unsigned char *)text;
        size_t length = text_utf8_length(text);
        bool control = bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
        if (length && !control)
            buffer_add(&out, text, length);
        else
            buffer_format(&out, "\\x%02x", bytes[0]), length = 1;
        text += length;
    }
    return buffer_string(&out);
}

const char *text_quoted(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (*word && !word[strspn(word, plain)])
        return word;
    bool needs_escapes = !text_equal(text_printable(word), word);
    struct buffer inside = {0};
    for (; *word; word++) {
        if (needs_escapes && strchr("'\\", *word))
            buffer_byte(&inside, '\\');
        else if (*word == '\'')
            buffer_text(&inside, "'\\'");
        buffer_byte(&inside, *word);
    }
    return text_format("%s'%s'", needs_escapes ? "$" : "", text_printable(buffer_string(&inside)));
}

bool span_starts(struct span bytes, const char *prefix)
{
    size_t length = strlen(prefix);
    if (bytes.size < length)
        return false;
    return !length || memcmp(bytes.data, prefix, length) == 0;
}

bool span_equal(struct span a, struct span b)
{
    if (a.size != b.size)
        return false;
    if (!a.size || a.data == b.data)
        return true;
    return memcmp(a.data, b.data, a.size) == 0;
}

const char *span_find(struct span bytes, const char *text)
{
    if (bytes.size)
        return memmem(bytes.data, bytes.size, text, strlen(text));
    return NULL;
}

struct span span_replace(struct span text, const char *old, const char *new)
{
    struct buffer out = {0};
    for (const char *found; (found = span_find(text, old));) {
        buffer_add(&out, text.data, (size_t)(found - text.data));
        buffer_text(&out, new);
        text = span_from(text, (size_t)(found - text.data) + strlen(old));
    }
    buffer_add(&out, text.data, text.size);
    return buffer_span(&out);
}

struct span span_without_bom(struct span text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return span_from(text, span_starts(text, mark) ? strlen(mark) : 0);
}

struct span span_take_line(struct span *rest)
{
    const char *newline = memchr(rest->data, '\n', rest->size);
    struct span line = {rest->data, newline ? (size_t)(newline - rest->data) + 1 : rest->size};
    *rest = span_from(*rest, line.size);
    return line;
}

char *buffer_extend(struct buffer *buffer, size_t size)
{
    if (!buffer->data || buffer->size + size >= buffer->room) {
        if (buffer->room * 2 > buffer->size + size)
            buffer->room = buffer->room * 2;
        else
            buffer->room = buffer->size + size + 64;
        buffer->data = pool_resize(buffer->data, buffer->room, 1);
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    char *place = buffer_extend(buffer, size);
    if (size)
        memcpy(place, data, size);
}

void buffer_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_byte(struct buffer *buffer, int byte)
{
    *buffer_extend(buffer, 1) = (char)byte;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    buffer_text(buffer, text);
    pool_free(text);
}

struct buffer buffer_new(void)
{
    struct buffer buffer = {0};
    buffer_truncate(&buffer, 0);
    return buffer;
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    buffer->size = size;
    buffer_extend(buffer, 0);
}

strings strings_in_buffer(const struct buffer *buffer)
{
    strings texts = {0};
    for (size_t at = 0; at < buffer->size; at += strlen(buffer->data + at) + 1)
        vec_push(&texts, buffer->data + at);
    return texts;
}

strings strings_split(const char *text, const char *separators)
{
    strings list = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        vec_push(&list, text_copy(text, length));
        text += length;
    }
    return list;
}

strings strings_of(char *const *terminated)
{
    strings list = {0};
    for (; *terminated; terminated++)
        vec_push(&list, *terminated);
    return list;
}

void strings_add_words(strings *list, const char *words)
{
    strings more = strings_split(words, " ");
    strings_append(list, &more);
}

void strings_append(strings *list, const strings *more)
{
    vec_each(item, more)
        vec_push(list, *item);
}

bool strings_contain(const strings *list, const char *text)
{
    vec_each(item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

void strings_add_once(strings *list, const char *text)
{
    if (!strings_contain(list, text))
        vec_push(list, text);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(strings *list)
{
    vec_sort(list, by_bytes);
}

void strings_sort_unique(strings *list)
{
    size_t kept = 0;
    strings_sort(list);
    vec_each(item, list)
        if (!kept || !text_equal(*item, list->at[kept - 1]))
            list->at[kept++] = *item;
    list->count = kept;
}

static int by_text(const void *key, const void *element)
{
    return strcmp(key, *(const char *const *)element);
}

bool strings_have_sorted(const strings *list, const char *text)
{
    return list->count && bsearch(text, list->at, list->count, sizeof *list->at, by_text);
}

const char *strings_join(const strings *list, const char *separator)
{
    struct buffer out = {0};
    vec_each(item, list)
        buffer_format(&out, "%s%s", item == list->at ? "" : separator, *item);
    return buffer_string(&out);
}

const char *strings_command(const strings *list)
{
    strings quoted = {0};
    vec_each(item, list)
        vec_push(&quoted, text_quoted(*item));
    return strings_join(&quoted, " ");
}

const char *text_counted(size_t count, const char *noun)
{
    return text_format("%zu %s%s", count, noun, text_plural(count));
}
