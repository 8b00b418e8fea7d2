#include "wrappers/tool/response.h"

#include "common/os/file.h"

#include <ctype.h>

/* gcc stops at the same count, which also ends a file that names itself. */
enum { MOST_FILES = 2000 };

/* From gcc 15 on, a backslash inside quotes is read as a shell reads it. Before, it always keeps the next
 * byte. */
static bool escapes(char quote, char next, bool as_shell)
{
    if (!as_shell || !quote)
        return true;
    return quote == '"' && strchr("$`\"\\\n", next);
}

static strings split(struct span text, bool as_shell)
{
    strings words = {0};
    struct buffer word = {0};
    bool in_word = false;
    char quote = 0;
    for (size_t i = 0; i <= text.size; i++) {
        if (i == text.size || (!quote && isspace((unsigned char)text.data[i]))) {
            if (in_word)
                vec_push(&words, text_copy(buffer_string(&word), word.size));
            buffer_truncate(&word, 0);
            in_word = false;
            continue;
        }
        char byte = text.data[i];
        if (byte == '\\' && i + 1 < text.size && escapes(quote, text.data[i + 1], as_shell)) {
            if (text.data[++i] == '\n' && as_shell)
                continue;
            buffer_byte(&word, text.data[i]);
        } else if (quote && byte == quote) {
            quote = 0;
        } else if (!quote && (byte == '"' || byte == '\'')) {
            quote = byte;
        } else {
            buffer_byte(&word, byte);
        }
        in_word = true;
    }
    return words;
}

static bool expand(const char *word, bool as_shell, strings *words, strings *open, unsigned *files)
{
    struct span text;
    if (word[0] != '@' || !file_map(word + 1, &text)) {
        vec_push(words, word);
        return true;
    }
    strings inside = split(span_without_bom(text), as_shell);
    file_unmap(text);
    if (++*files >= MOST_FILES || strings_contain(open, word))
        return false;
    vec_push(open, word);
    vec_each(inner, &inside)
        if (!expand(*inner, as_shell, words, open, files))
            return false;
    open->count--;
    return true;
}

bool response_expand(const char *word, bool as_shell, strings *words)
{
    return expand(word, as_shell, words, &(strings){0}, &(unsigned){0});
}

const char *response_make(const strings *words)
{
    struct buffer text = {0};
    vec_each(word, words) {
        buffer_byte(&text, '"');
        for (const char *at = *word; *at; at++) {
            if (strchr("\"\\", *at))
                buffer_byte(&text, '\\');
            buffer_byte(&text, *at);
        }
        buffer_text(&text, "\"\n");
    }
    int descriptor = file_in_memory(buffer_span(&text));
    if (descriptor < 0)
        return NULL;
    return text_format("@/proc/self/fd/%d", descriptor);
}
