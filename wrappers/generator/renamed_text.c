#include "wrappers/generator/renamed_text.h"

#include "common/os/path.h"

#include <ctype.h>
#include <limits.h>

struct line_edit {
    const struct renaming *renaming;
    const char *path;
    struct shortfalls *shortfalls;
};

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

static const char *physical_directory(const char *path)
{
    return path_physical(path_directory(path));
}

/* The way from the generated file to a header, which a compiler tries first for a name in quotes. */
static const char *include_name(const struct line_edit *edit, const char *header)
{
    const map *rules = edit->renaming->rules;
    const char *from = edit->path ? physical_directory(edit->path) : NULL, *to = physical_directory(header);
    if (!from || !to) {
        shortfalls_add(edit->shortfalls, "an #include keeps the path %s: %s", header,
                       from ? "its directory is missing" : "the output goes to a pipe");
        return header;
    }
    if (map_find(rules, span_of(from)) != map_find(rules, span_of(to)) &&
        !path_inside(from, map_find(rules, span_of(header))->from))
        shortfalls_add(edit->shortfalls, "%s includes %s from another root, by a name that holds both",
                       edit->path, header);
    return path_relative(path_join(to, path_base(header)), from);
}

/* NULL unless the line includes a file under the alias. */
static const char *map_include(const struct line_edit *edit, const struct alias *alias, const char *line)
{
    const char *name = strstr(line, alias->name);
    if (!name || name == line || !strchr("\"<", name[-1]) || !is_directive(line, "include import"))
        return NULL;
    const char *rest = name + strlen(alias->name), *end = strchr(rest, name[-1] == '"' ? '"' : '>');
    if (!end)
        return NULL;
    const char *header = text_format("%s%.*s", alias->original, (int)(end - rest), rest);
    return text_format("%.*s\"%s\"%s", (int)(name - 1 - line), line, include_name(edit, header), end + 1);
}

static const char *replaced(const char *line, const char *old, const char *new)
{
    return strstr(line, old) ? span_replace(span_of(line), old, new).data : line;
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

/* Without its first slash, which some tools drop. */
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
    return (strstr(line, "[] = \"") && close[1] == ';') || (past_blanks(line) == open && close[1] == ',');
}

static const char *padded(const char *target, size_t length)
{
    struct buffer out = {0};
    buffer_text(&out, *target ? target : "./");
    while (out.size < length)
        buffer_byte(&out, '/');
    return out.data;
}

static const char *map_aliased_line(const struct line_edit *edit, const struct alias *alias, const char *line)
{
    const char *target = map_path(edit->renaming->rules, alias->original),
               *include = map_include(edit, alias, line);
    if (include)
        return include;
    line = map_identifiers(line, alias->name, target);
    if (!strstr(line, alias->name))
        return line;
    if (may_change_length(edit->renaming->tool, line))
        line = without_climb(line, alias->name);
    else
        target = padded(target, strlen(alias->name));
    bool in_string = strstr(line, text_format("\"%s", alias->name));
    return replaced(line, alias->name, alias_escape(target, in_string ? ESCAPE_STRING : ESCAPE_NONE));
}

static const char *map_real_line(const struct line_edit *edit, const struct alias *root, const char *line)
{
    const char *target = map_path(edit->renaming->rules, root->name), *path = strstr(line, root->name);
    if (is_directive(line, "ifndef define endif") && !path)
        return map_identifiers(line, root->name, target);
    if (!path || map_find_in_text(edit->renaming->rules, span_of(line), (size_t)(path - line)) == NULL)
        return line;
    if (span_find(edit->renaming->inputs,
                  text_copy(path, strlen(root->name) + strcspn(path + strlen(root->name), "\"\r\n"))))
        return line;
    const char *include = map_include(edit, root, line);
    if (include)
        return include;
    return is_directive(line, "line") || is_comment(line) ? map_text(edit->renaming->rules, line) : line;
}

struct span renamed_text_map(const struct renaming *renaming, struct span text, const char *path,
                             struct shortfalls *shortfalls)
{
    struct line_edit edit = {renaming, path, shortfalls};
    struct buffer out = {0};
    if (memchr(text.data, '\0', text.size))
        return text;
    buffer_extend(&out, 0);
    while (text.size) {
        struct span whole = span_take_line(&text);
        /* Most of what rcc and xxd write is numbers. */
        if (!memchr(whole.data, '/', whole.size) && !memchr(whole.data, '_', whole.size)) {
            buffer_add(&out, whole.data, whole.size);
            continue;
        }
        const char *line = text_copy(whole.data, whole.size);
        vec_each(name, &renaming->names)
            line = renaming->has_real_names ? map_real_line(&edit, name, line)
                                            : map_aliased_line(&edit, name, line);
        buffer_text(&out, line);
    }
    return buffer_span(&out);
}
