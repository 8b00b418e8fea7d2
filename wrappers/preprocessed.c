#include "wrappers/preprocessed.h"

#include <ctype.h>

struct mapper {
    const struct spelling *spelling;
    const map *macros, *markers;
    map aliased;
    /* A file that an absolute #include or #line names has no alias. There, its own name in quotes is
     * __FILE__. */
    const char *literal, *mapped_literal;
    struct preprocessed out;
};

static const char *escaped(const char *name)
{
    struct buffer out = {0};
    for (; *name; name++) {
        if (strchr("\"\\\n", *name))
            buffer_byte(&out, '\\');
        buffer_byte(&out, *name == '\n' ? 'n' : *name);
    }
    return buffer_string(&out);
}

const char *preprocessed_marker(const char *path)
{
    return text_format("# 1 \"%s\"\n", escaped(path));
}

/* Reads a quoted name from just after its opening quote. Returns the closing quote, or NULL. */
static const char *read_name(const char *at, const char *end, struct buffer *name)
{
    for (; at < end && *at != '"'; at++) {
        if (*at != '\\' || ++at == end) {
            buffer_byte(name, at < end ? *at : '\\');
        } else if (isdigit((unsigned char)*at) && end - at > 2) {
            buffer_byte(name, (at[0] - '0') * 64 + (at[1] - '0') * 8 + at[2] - '0');
            at += 2;
        } else {
            buffer_byte(name, *at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        }
    }
    return at < end ? at : NULL;
}

static bool map_marker(struct mapper *mapper, struct span line)
{
    size_t at = span_starts(line, "# ")       ? 2
                : span_starts(line, "#line ") ? 6
                                              : line.size,
           digits = at, length;
    while (at < line.size && isdigit((unsigned char)line.data[at]))
        at++;
    struct buffer read = {0};
    const char *end = line.data + line.size;
    const char *close = at > digits && span_starts(span_from(line, at), " \"")
                            ? read_name(line.data + at + 2, end, &read)
                            : NULL;
    if (!close)
        return false;
    const char *name = buffer_string(&read),
               *original = spelling_original(mapper->spelling, span_of(name), &length);
    bool is_bare = !original && map_find(mapper->macros, span_of(name));
    mapper->literal = is_bare ? text_copy(line.data + at + 1, (size_t)(close - line.data) - at) : NULL;
    mapper->mapped_literal = is_bare ? text_format("\"%s\"", escaped(map_path(mapper->macros, name))) : NULL;
    name = original ? text_format("%s%s", original, name + length) : name;
    /* gcc's note of its working directory is left to the debug flag. */
    const char *mapped = text_ends(name, "//") ? name : map_path(mapper->markers, name);
    if (!original && mapped == name)
        buffer_add(&mapper->out.text, line.data, (size_t)(close - line.data));
    else
        buffer_format(&mapper->out.text, "%.*s%s", (int)at + 2, line.data, escaped(mapped));
    buffer_add(&mapper->out.text, close, (size_t)(end - close));
    return true;
}

static void map_line(struct mapper *mapper, struct span line)
{
    const char *alias = span_find(line, SPELLING_ALIASES),
               *literal = mapper->literal ? span_find(line, mapper->literal) : NULL;
    while (alias || literal) {
        const char *next = alias && (!literal || alias < literal) ? alias : literal;
        buffer_add(&mapper->out.text, line.data, (size_t)(next - line.data));
        line = span_from(line, (size_t)(next - line.data));
        const struct rule *rule = next == alias ? map_find(&mapper->aliased, line) : NULL;
        const char *from = rule ? rule->from : next == alias ? SPELLING_ALIASES : mapper->literal;
        buffer_text(&mapper->out.text, rule            ? escaped(rule->to)
                                       : next == alias ? from
                                                       : mapper->mapped_literal);
        mapper->out.changed |= rule || next != alias;
        line = span_from(line, strlen(from));
        alias = alias && alias < line.data ? span_find(line, SPELLING_ALIASES) : alias;
        literal = literal && literal < line.data ? span_find(line, mapper->literal) : literal;
    }
    buffer_add(&mapper->out.text, line.data, line.size);
}

struct preprocessed preprocessed_map(struct span text, const struct spelling *spelling, const map *macros,
                                     const map *markers)
{
    struct mapper mapper = {spelling, macros, markers, spelling_prefixes(spelling, macros), .literal = NULL};
    while (text.size) {
        struct span line = span_take_line(&text);
        if (line.data[0] != '#' || !map_marker(&mapper, line))
            map_line(&mapper, line);
    }
    return mapper.out;
}
