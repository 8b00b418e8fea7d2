#include "wrappers/restore.h"

#include "common/path.h"

#include <ctype.h>
#include <limits.h>

/* A file's name is followed by a colon, or is a field of JSON. Quoted source text seldom looks like that. */
static bool starts_moved_name(const struct spelling *spelling, struct span text, size_t at)
{
    static const char field[] = "\"file\": \"";
    if (!spelling->root || !span_starts(span_from(text, at), "./"))
        return false;
    bool in_json = at >= strlen(field) && span_starts(span_from(text, at - strlen(field)), field);
    bool after_colour = at >= 2 && strchr("mK", text.data[at - 1]) &&
                        (text.data[at - 2] == '[' || isdigit((unsigned char)text.data[at - 2]));
    if (at && !isspace((unsigned char)text.data[at - 1]) && !after_colour && !in_json)
        return false;
    for (size_t end = at; end < text.size && end - at < PATH_MAX && text.data[end] != '\n'; end++)
        if (text.data[end] == (in_json ? '"' : ':') &&
            (path_exists(path_join(spelling->root, text_copy(text.data + at, end - at))) ||
             span_starts(span_from(text, end), ": No such file or directory [-W")))
            return true;
    return false;
}

struct span restore_diagnostics(const struct spelling *spelling, struct span text)
{
    struct buffer out = {0};
    for (size_t at = 0, length; at < text.size; at += length) {
        const char *original =
            text.data[at] == '/' ? spelling_original(spelling, span_from(text, at), &length) : NULL;
        if (original)
            buffer_text(&out, original);
        else if (length = 1, starts_moved_name(spelling, text, at))
            buffer_text(&out, spelling->root);
        else
            buffer_byte(&out, text.data[at]);
    }
    return buffer_span(&out);
}

static const char *escaped_for_make(const char *path, bool escapes)
{
    struct buffer out = {0};
    for (; *path; path++) {
        if (escapes && strchr(" \t#$", *path))
            buffer_byte(&out, *path == '$' ? '$' : '\\');
        buffer_byte(&out, *path);
    }
    return buffer_string(&out);
}

/* Compilers drop a leading ./ from a prerequisite. */
static const char *without_dots(const char *name)
{
    while (text_after(name, "./"))
        name += 1 + strspn(name + 1, "/");
    return name;
}

static const char *restored_word(const struct spelling *spelling, const char *word, bool is_target,
                                 const struct call *call)
{
    size_t length;
    bool escapes = call->abilities.can & (IS_GCC | IS_CLANG),
         keeps_dots = !escapes || (is_target && call_can(call, IS_CLANG));
    const char *original = spelling_original(spelling, span_of(word), &length);
    if (original) {
        word = text_format("%s%s", escaped_for_make(original, escapes), word + length);
        return keeps_dots ? word : without_dots(word);
    }
    if (spelling->root && word[0] != '/' && !is_target)
        return text_format("%s/%s", escaped_for_make(spelling->root, escapes), without_dots(word));
    return word;
}

static size_t word_length(struct span text)
{
    size_t length = 0;
    while (length < text.size && !isspace((unsigned char)text.data[length]) &&
           !span_starts(span_from(text, length), "\\\n"))
        length += text.data[length] == '\\' && length + 1 < text.size ? 2 : 1;
    return length;
}

/* How a compiler lays out a rule. */
static const struct layout {
    unsigned family;
    size_t width, indent;
    bool counts_escapes;
} layouts[] = {{IS_GCC, 72, 1, true}, {IS_CLANG, 72, 2, false}};

static size_t shown_length(const char *word, const struct layout *layout)
{
    size_t length = strlen(word);
    for (const char *at = word; !layout->counts_escapes && (at = strpbrk(at, "\\$")) && at[1]; at += 2)
        length--;
    return length;
}

static void add_separator(struct buffer *out, const struct layout *layout, size_t *column, size_t length)
{
    bool wraps = *column + length > layout->width;
    if (wraps)
        buffer_format(out, " \\\n%*s", (int)layout->indent - 1, "");
    buffer_byte(out, ' ');
    *column = wraps ? layout->indent * 2 - 1 : *column + 1;
}

struct span restore_dependencies(const struct spelling *spelling, const struct call *call, struct span text)
{
    const struct layout *layout = NULL;
    for (size_t i = 0; i < COUNT(layouts); i++)
        layout = call_can(call, layouts[i].family) ? &layouts[i] : layout;
    struct buffer out = {0};
    bool in_targets = true;
    size_t column = 0;
    for (size_t length; text.size; text = span_from(text, length)) {
        if ((length = word_length(text))) {
            const char *word = restored_word(spelling, text_copy(text.data, length), in_targets, call);
            /* gfortran names its object twice if the spellings differ. */
            if (in_targets && text_ends(word, ":") &&
                text_ends(buffer_string(&out), text_format(" %.*s", (int)strlen(word) - 1, word)))
                word = ":";
            else if (layout && column)
                add_separator(&out, layout, &column,
                              shown_length(word, layout) - (in_targets && text_ends(word, ":")));
            buffer_text(&out, word);
            column += layout ? shown_length(word, layout) : 0;
            in_targets = in_targets && !text_ends(word, ":");
            continue;
        }
        length = text.data[0] == '\\' ? 2 : 1;
        if (!layout || text.data[0] == '\n')
            buffer_add(&out, text.data, length);
        column = text.data[0] == '\n' ? 0 : column;
    }
    return buffer_span(&out);
}
