#include "common/project/settings.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "common/project/log.h"
#include "common/project/map.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 20 };

enum type { TYPE_MAP, TYPE_PATH, TYPE_LIST, TYPE_GLOBS, TYPE_NAMES, TYPE_SWITCH, TYPE_KINDS, TYPE_PROGRAM };

#define FIELD(name) offsetof(struct settings, name)

static const struct key {
    const char *name, *variable;
    enum type type;
    size_t field;
} keys[] = {
    {"build_path_prefix_map", "BUILD_PATH_PREFIX_MAP", TYPE_MAP, FIELD(prefix_map)},
    {"root", "RBCC_ROOT", TYPE_PATH, FIELD(root)},
    {"map", "RBCC_MAP", TYPE_KINDS, FIELD(kinds)},
    {"exclude", "RBCC_EXCLUDE", TYPE_GLOBS, FIELD(exclude)},
    {"defines", "RBCC_DEFINES", TYPE_NAMES, FIELD(defines)},
    {"postlink", "RBCC_POSTLINK", TYPE_SWITCH, FIELD(postlink)},
    {"sort", "RBCC_SORT", TYPE_LIST, FIELD(sort)},
    {"pin", "RBCC_PIN", TYPE_LIST, FIELD(pins)},
    {"artifact", "RBCC_ARTIFACT", TYPE_GLOBS, FIELD(artifacts)},
    {"input", "RBCC_INPUT", TYPE_GLOBS, FIELD(inputs)},
    {"profile", "RBCC_PROFILE", TYPE_PATH, FIELD(profile)},
    {"log", "RBCC_LOG", TYPE_PATH, FIELD(log)},
    {"strict", "RBCC_STRICT", TYPE_SWITCH, FIELD(strict)},
    {"disable", "RBCC_DISABLE", TYPE_SWITCH, FIELD(disable)},
    {"cc", "RBCC_CC", TYPE_PROGRAM, 0},
    {"cxx", "RBCC_CXX", TYPE_PROGRAM, 0},
    {"fc", "RBCC_FC", TYPE_PROGRAM, 0},
    {"bison", "RBCC_BISON", TYPE_PROGRAM, 0},
    {"yacc", "RBCC_YACC", TYPE_PROGRAM, 0},
    {"flex", "RBCC_FLEX", TYPE_PROGRAM, 0},
};

static const char *trimmed(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return text_copy(text, length);
}

static const char *lower_case(const char *text)
{
    char *lower = text_copy(text, strlen(text));
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static const char *unquoted(const char *text)
{
    size_t length = strlen(text);
    bool quoted = length >= 2 && strchr("\"'", text[0]) && strchr(text + 1, text[0]) == text + length - 1;
    if (quoted)
        return text_copy(text + 1, length - 2);
    return text;
}

/* Word processors and web pages put these in place of spaces and quotes. Inside a word, they may be part of a
 * file's name. */
static bool check_typing(const char *text)
{
    static const struct {
        const char *mark, *plain;
    } typed[] = {{"\u00a0", " "},  {"\u201c", "\""}, {"\u201d", "\""},
                 {"\u201e", "\""}, {"\u2018", "'"},  {"\u2019", "'"}};
    const char *plain = text;
    bool is_beside_word = false;
    for (size_t i = 0; i < COUNT(typed); i++) {
        const char *found = strstr(text, typed[i].mark);
        if (!found)
            continue;
        is_beside_word |=
            found == text || strchr(" \t,;[=", found[-1]) || strchr(" \t,;]=", found[strlen(typed[i].mark)]);
        plain = span_replace(span_of(plain), typed[i].mark, typed[i].plain).data;
    }
    if (is_beside_word)
        return fail("it has a curly quote or a no-break space; write: %s", trimmed(plain));
    return true;
}

/* A glob such as [ab]*.c starts with a bracket too, but does not end at its first closing one. */
static bool check_brackets(const char *value)
{
    if (value[0] != '[' || !text_ends(value, "]"))
        return true;
    const char *inside = trimmed(text_copy(value + 1, strlen(value) - 2));
    if (strchr(inside, ']') && !strchr("\"'", inside[0]))
        return true;
    if (!*inside)
        return fail("a list has no brackets; leave the value empty");
    return fail("a list has no brackets; write: %s", inside);
}

/* An item ends at a separator or at its closing quote. Braces protect commas, as in the pattern x{1,3}. */
static size_t item_length(const char *value, const char *separators)
{
    const char *close = NULL;
    if (value[0] == '"' || value[0] == '\'')
        close = strchr(value + 1, value[0]);
    if (close && strchr(" \t,;", close[1]))
        return (size_t)(close - value) + 1;
    size_t length = 0;
    for (int depth = 0; value[length] && (depth > 0 || !strchr(separators, value[length])); length++)
        depth += (value[length] == '{') - (value[length] == '}');
    return length;
}

static bool check_item(enum type type, const char *item)
{
    static const char in_names[] = "_$*?[]!^-{},";
    if (type == TYPE_GLOBS && strchr("!~$\"'", item[0]))
        return fail("'%s' is not a glob relative to the root, such as tests/*.c", item);
    const char *backslash = strchr(item, '\\');
    if (type == TYPE_GLOBS && backslash && !strchr(item, '/'))
        return fail("'%s' has a backslash; write: %s", item, span_replace(span_of(item), "\\", "/").data);
    for (const char *at = item; type == TYPE_NAMES && *at; at++)
        if (item[0] == '-' || (!isalnum((unsigned char)*at) && !strchr(in_names, *at)))
            return fail("'%s' is not a macro's name, or a glob such as *_DIR", item);
    return true;
}

/* A space or a semicolon ends a glob, unless only a bare word comes before it in a path, as in `old
 * tests/x.c`. */
static size_t first_glob_length(const char *value, size_t length)
{
    size_t word = strcspn(value, " \t\n;");
    bool is_bare = strcspn(value, "*?./") > word;
    if (word >= length || strchr("\"'", *value))
        return length;
    if (is_bare && value[word] == ' ' && memchr(value, '/', length))
        return length;
    return word;
}

static bool add_items(strings *list, const struct key *key, const char *value)
{
    const char *separators = ",";
    if (key->type == TYPE_NAMES)
        separators = ",; \t\r\n";
    if (!check_typing(value) || !check_brackets(trimmed(value)))
        return false;
    while (*(value += strspn(value, " \t\r\n,;"))) {
        size_t length = item_length(value, separators);
        if (key->field == FIELD(exclude) && first_glob_length(value, length) < length) {
            vec_push(list, trimmed(text_copy(value, length))); /* It may still be one name. */
            length = first_glob_length(value, length);
        }
        const char *item = unquoted(trimmed(text_copy(value, length)));
        value += length;
        if (!*item)
            continue;
        if (!check_item(key->type, item))
            return false;
        vec_push(list, item);
    }
    return true;
}

static bool parse_kinds(const char *value, unsigned *kinds)
{
    strings words = strings_split(lower_case(value), ", \t");
    *kinds = 0;
    vec_each(word, &words) {
        if (!text_among(*word, "debug macro both"))
            return fail("'%s' is not debug, macro or both", value);
        *kinds |= (text_equal(*word, "macro") ? 0 : MAP_DEBUG) | (text_equal(*word, "debug") ? 0 : MAP_MACRO);
    }
    if (!*kinds)
        return fail("'%s' is not debug, macro or both", value);
    return true;
}

static bool parse_switch(const char *value, bool *on)
{
    const char *word = lower_case(trimmed(value));
    *on = text_among(word, "1 yes true on");
    if (!*on && !text_among(word, "0 no false off"))
        return fail("'%s' is not 0 or 1", value);
    return true;
}

static bool is_list(const struct key *key)
{
    if (key->type == TYPE_LIST || key->type == TYPE_GLOBS)
        return true;
    return key->type == TYPE_NAMES;
}

/* A relative source in the file's map starts from the file's directory, as every path there does. */
static bool anchor_map(const char *value, const char *directory, const char **anchored)
{
    map rules = {0};
    strings items = {0};
    if (!map_decode(value, &rules))
        return false;
    vec_each(rule, &rules) {
        const char *from = rule->from;
        if (*from && *from != '/')
            from = path_normal(path_join(directory, from));
        if (rule->eats_slash)
            from = text_format("%s/", from);
        vec_push(&items, map_encode_rule(from, rule->to));
    }
    *anchored = strings_join(&items, ":");
    return true;
}

/* `directory` is that of the settings file, where relative paths start; NULL for the environment. */
static bool assign(struct settings *settings, const struct key *key, const char *value, const char *directory)
{
    void *field = (char *)settings + key->field;
    if (key->type == TYPE_PROGRAM)
        return fail("this file cannot name a program; set %s in the environment", key->variable);
    if (is_list(key))
        return add_items(field, key, value);
    if (!*value)
        return true;
    if (key->type == TYPE_SWITCH)
        return parse_switch(value, field);
    if (key->type == TYPE_KINDS)
        return parse_kinds(value, field);
    if (key->type == TYPE_MAP && directory)
        return anchor_map(value, directory, field);
    if (key->type == TYPE_PATH && directory)
        value = path_join(directory, value);
    if (directory && key->field == FIELD(log) && !log_may_be(value, directory))
        return fail("%s; set RBCC_LOG in the environment", error_text());
    *(const char **)field = value;
    return true;
}

static const char *without_comment(const char *text)
{
    for (const char *at = text; *at; at++)
        if (isblank((unsigned char)at[0]) && (at[1] == ';' || at[1] == '#'))
            return text_copy(text, (size_t)(at - text));
    return text;
}

/* Takes the quotes off a path. A list keeps the quotes of its items. */
static const char *value_in(const struct key *key, const char *rest)
{
    const char *value = without_comment(rest);
    bool quotes_one_item = is_list(key) && !strchr(value, ',');
    if (quotes_one_item)
        return trimmed(value);
    return unquoted(trimmed(value));
}

static bool read_line(struct settings *settings, const char *line)
{
    if (!*line || *line == '#' || *line == ';')
        return true;
    if (*line == '[')
        return fail("%s: this file has no sections", line);
    size_t length = strcspn(line, "=:");
    if (!line[length])
        return fail("expected 'key = value'");
    if (!check_typing(without_comment(line)))
        return false;
    const char *name = trimmed(text_copy(line, length));
    for (const struct key *key = keys; key < keys + COUNT(keys); key++) {
        if (strcasecmp(name, key->name) == 0) {
            if (!assign(settings, key, value_in(key, line + length + 1), path_directory(settings->file)))
                return fail_in("%s", key->name);
            return true;
        }
        if (strcasecmp(name, key->variable) == 0)
            return fail("unknown key '%s'; in this file it is '%s'", name, key->name);
    }
    return fail("unknown key '%s'", name);
}

static bool read_file(struct settings *settings)
{
    struct span text;
    if (path_is_directory(settings->file))
        return fail("%s: %s", settings->file, strerror(EISDIR));
    if (!file_map(settings->file, &text))
        return false;
    struct span rest;
    if (text.size > LARGEST_FILE)
        rest = span_of("");
    else
        rest = span_replace(text, "\r\n", "\n");
    file_unmap(text);
    if (text.size > LARGEST_FILE)
        return fail("%s: larger than the limit of 1 MiB", settings->file);
    if (memchr(rest.data, '\0', rest.size))
        return fail("%s: holds NUL bytes; save it as UTF-8, not UTF-16", settings->file);
    rest = span_replace(span_without_bom(rest), "\r", "\n");
    for (int number = 1; rest.size; number++) {
        struct span line = span_take_line(&rest);
        if (!read_line(settings, trimmed(text_copy(line.data, line.size))))
            return fail_in("%s:%d", settings->file, number);
    }
    return true;
}

bool settings_load(struct settings *settings, const char *file)
{
    *settings = (struct settings){.file = file, .prefix_map = "", .kinds = MAP_BOTH, .postlink = true};
    if (file && !read_file(settings))
        return false;
    if (!settings->sort.count)
        vec_push(&settings->sort, "pmu-events");
    for (const struct key *key = keys; key < keys + COUNT(keys); key++) {
        const char *value = NULL;
        if (key->type != TYPE_PROGRAM)
            value = getenv(key->variable);
        if (value && is_list(key))
            *(strings *)((char *)settings + key->field) = (strings){0};
        if (value && !assign(settings, key, value, NULL))
            return fail_in("%s", key->variable);
    }
    return true;
}

bool settings_disabled(void)
{
    const char *value = getenv("RBCC_DISABLE");
    if (!value && channel_has(TERM_UNMAPPED)) /* The build has cleared its environment. */
        return true;
    bool on = false;
    return value && parse_switch(value, &on) && on;
}
