#include "wrappers/generator/renamed_text.h"

#include <ctype.h>
#include <limits.h>

static const char *past_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool is_directive(const char *line, const char *names)
{
    const char *word = past_blanks(line);
    if (*word != '#')
        return false;
    word = past_blanks(word + 1);
    return text_among(text_copy(word, strspn(word, "abcdefghijklmnopqrstuvwxyz")), names);
}

static bool is_comment(const char *line)
{
    line = past_blanks(line);
    return text_after(line, "//") || text_after(line, "/*") || line[0] == '*';
}

static const char *replaced(const char *line, const char *old, const char *new)
{
    if (strstr(line, old))
        return span_replace(span_of(line), old, new).data;
    return line;
}

/* A tool may give the way from its working directory, which climbs to / first. */
static const char *without_climb(const char *line, const char *alias)
{
    const char *name = strstr(line, alias), *start = name;
    if (name - line < 2 || !text_after(name - 2, ".."))
        return line;
    for (start -= 2; start - line >= 3 && text_after(start - 3, "../");)
        start -= 3;
    line = text_format("%.*s%s", (int)(start - line), line, name);
    return line;
}

static const char *upper_case(const char *text)
{
    char *upper = text_copy(text, strlen(text));
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return upper;
}

/* The name is matched without its first slash, which some tools drop. */
static const char *map_identifiers(const char *line, const char *name, const char *target)
{
    const char *old = map_identifier(name + 1), *new = map_identifier(target + (*target != '\0'));
    return replaced(replaced(line, old, new), upper_case(old), upper_case(new));
}

/* C computes the length of a name that stands alone in an array, in a directive or in a comment. */
static bool may_change_length(const struct renamer *tool, const char *line)
{
    if (!tool->measures_names || is_directive(line, "line") || is_comment(line))
        return true;
    const char *open = strchr(line, '"'), *close = open ? strchr(open + 1, '"') : NULL;
    if (!close || close - open > PATH_MAX || !strchr("./", open[1]))
        return false;
    if (strstr(line, "[] = \"") && close[1] == ';')
        return true;
    if (past_blanks(line) != open)
        return false;
    return close[1] == ',';
}

static const char *padded(const char *target, size_t length)
{
    struct buffer out = {0};
    buffer_text(&out, *target ? target : "./");
    while (out.size < length)
        buffer_byte(&out, '/');
    return out.data;
}

static const char *map_aliased_line(const struct renaming *renaming, const struct alias *alias,
                                    const char *line)
{
    const char *target = map_path(renaming->rules, alias->original);
    /* The compiler must find the header wherever the build moves this file, so the real name stays. */
    if (is_directive(line, "include import"))
        return replaced(line, alias->name, alias->original);
    line = map_identifiers(line, alias->name, target);
    if (!strstr(line, alias->name))
        return line;
    if (may_change_length(renaming->tool, line))
        line = without_climb(line, alias->name);
    else
        target = padded(target, strlen(alias->name));
    bool in_string = strstr(line, text_format("\"%s", alias->name));
    return replaced(line, alias->name, alias_escape(target, in_string ? ESCAPE_STRING : ESCAPE_NONE));
}

static const char *map_real_line(const struct renaming *renaming, const struct alias *root, const char *line)
{
    const char *target = map_path(renaming->rules, root->name), *path = strstr(line, root->name);
    if (is_directive(line, "ifndef define endif") && !path)
        return map_identifiers(line, root->name, target);
    if (!path || map_find_in_text(renaming->rules, span_of(line), (size_t)(path - line)) == NULL)
        return line;
    if (span_find(renaming->inputs,
                  text_copy(path, strlen(root->name) + strcspn(path + strlen(root->name), "\"\r\n"))))
        return line;
    if (is_directive(line, "line") || is_comment(line))
        return map_text(renaming->rules, line);
    return line;
}

struct span renamed_text_map(const struct renaming *renaming, struct span text)
{
    struct buffer out = {0};
    if (memchr(text.data, '\0', text.size))
        return text;
    out = buffer_new();
    while (text.size) {
        struct span whole = span_take_line(&text);
        /* Most of what rcc writes is numbers. */
        if (!memchr(whole.data, '/', whole.size) && !memchr(whole.data, '_', whole.size)) {
            buffer_add(&out, whole.data, whole.size);
            continue;
        }
        const char *line = text_copy(whole.data, whole.size);
        vec_each(name, &renaming->names) {
            if (renaming->has_real_names)
                line = map_real_line(renaming, name, line);
            else
                line = map_aliased_line(renaming, name, line);
        }
        buffer_text(&out, line);
    }
    return buffer_span(&out);
}
