#include "common/settings.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ini.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 20 };

enum type { TYPE_TEXT, TYPE_PATH, TYPE_LIST, TYPE_SWITCH, TYPE_KINDS, TYPE_PROGRAM };

#define FIELD(name) offsetof(struct settings, name)

static const struct key {
    const char *name, *variable;
    enum type type;
    size_t field;
} keys[] = {
    {"build_path_prefix_map", "BUILD_PATH_PREFIX_MAP", TYPE_TEXT, FIELD(prefix_map)},
    {"root", "RBCC_ROOT", TYPE_PATH, FIELD(root)},
    {"map", "RBCC_MAP", TYPE_KINDS, FIELD(kinds)},
    {"exclude", "RBCC_EXCLUDE", TYPE_LIST, FIELD(exclude)},
    {"defines", "RBCC_DEFINES", TYPE_LIST, FIELD(defines)},
    {"postlink", "RBCC_POSTLINK", TYPE_SWITCH, FIELD(postlink)},
    {"sort", "RBCC_SORT", TYPE_LIST, FIELD(sort)},
    {"profile", "RBCC_PROFILE", TYPE_PATH, FIELD(profile)},
    {"log", "RBCC_LOG", TYPE_PATH, FIELD(log)},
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
    return quoted ? text_copy(text + 1, length - 2) : text;
}

/* Commas inside braces belong to the item, as in the pattern x{1,3}. */
static void add_items(strings *list, const char *value)
{
    while (*value) {
        size_t length = 0;
        for (int depth = 0; value[length] && (value[length] != ',' || depth > 0); length++)
            depth += (value[length] == '{') - (value[length] == '}');
        const char *item = unquoted(trimmed(text_copy(value, length)));
        if (*item)
            vec_push(list, item);
        value += length + (value[length] == ',');
    }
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
    return *kinds || fail("'%s' is not debug, macro or both", value);
}

static bool parse_switch(const char *value, bool *on)
{
    const char *word = lower_case(trimmed(value));
    *on = text_among(word, "1 yes true on");
    return *on || text_among(word, "0 no false off") || fail("'%s' is not 0 or 1", value);
}

static bool stays_inside(const char *path, const char *directory)
{
    struct stat status;
    const char *parent = path_physical(path_directory(path)), *top = path_physical(directory);
    return top && path_inside(parent ? parent : path_normal(path), top) &&
           !(lstat(path, &status) == 0 && S_ISLNK(status.st_mode));
}

/* Relative paths start from `directory`. */
static bool assign(struct settings *settings, const struct key *key, const char *value, const char *directory)
{
    void *field = (char *)settings + key->field;
    if (key->type == TYPE_PROGRAM)
        return fail("this file cannot name a program; set %s in the environment", key->variable);
    if (directory && key->field == FIELD(log) && *value &&
        !stays_inside(path_join(directory, value), directory))
        return fail(
            "this file can name a log only inside its own directory; set RBCC_LOG in the environment");
    if (key->type == TYPE_LIST)
        add_items(field, value);
    else if (!*value)
        return true;
    else if (key->type == TYPE_SWITCH)
        return parse_switch(value, field);
    else if (key->type == TYPE_KINDS)
        return parse_kinds(value, field);
    else
        *(const char **)field = key->type == TYPE_PATH && directory ? path_join(directory, value) : value;
    return true;
}

struct reader {
    struct settings *settings;
    struct span rest;
    const char *line; /* Whole, where inih sees only what fits its buffer. */
    int number, failed_at;
};

/* Indentation is dropped, or inih would take the line for more of the previous value. */
static char *next_line(char *out, int size, void *stream)
{
    struct reader *reader = stream;
    if (!reader->rest.size || reader->failed_at)
        return NULL;
    struct span line = span_take_line(&reader->rest);
    reader->line = trimmed(text_copy(line.data, line.size));
    reader->number++;
    size_t length = strnlen(reader->line, (size_t)size - 2);
    memcpy(out, reader->line, length);
    memcpy(out + length, "\n", 2);
    return out;
}

/* Without a trailing comment, and without the quotes that people put around paths. */
static const char *value_on(const char *line)
{
    char *value = text_format("%s", line + strcspn(line, "=:") + 1);
    for (char *at = value; *at; at++)
        if (isblank((unsigned char)at[0]) && (at[1] == ';' || at[1] == '#'))
            at[1] = '\0';
    return unquoted(trimmed(value));
}

static bool take_entry(struct reader *reader, const char *section, const char *name)
{
    if (*section)
        return fail("[%s]: this file has no sections", section);
    for (const struct key *key = keys; key < keys + COUNT(keys); key++) {
        if (strcasecmp(name, key->name) == 0)
            return assign(reader->settings, key, value_on(reader->line),
                          path_directory(reader->settings->file)) ||
                   fail_in("%s", key->name);
        if (strcasecmp(name, key->variable) == 0)
            return fail("unknown key '%s'; in this file it is '%s'", name, key->name);
    }
    return fail("unknown key '%s'", name);
}

static int on_entry(void *user, const char *section, const char *name, const char *value)
{
    struct reader *reader = user;
    (void)value;
    if (!take_entry(reader, section, name))
        reader->failed_at = reader->number;
    return !reader->failed_at;
}

static bool read_file(struct settings *settings)
{
    struct reader reader = {settings, file_head(settings->file, LARGEST_FILE + 1), NULL, 0, 0};
    if (access(settings->file, R_OK) != 0 || (errno = EISDIR, path_is_directory(settings->file)))
        return fail_errno("%s", settings->file);
    if (reader.rest.size > LARGEST_FILE)
        return fail("%s: larger than the limit of 1 MiB", settings->file);
    if (memchr(reader.rest.data, '\0', reader.rest.size))
        return fail("%s: holds NUL bytes; save it as UTF-8, not UTF-16", settings->file);
    char *text = (char *)reader.rest.data;
    for (char *at = text; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    if (span_starts(reader.rest, "\xef\xbb\xbf"))
        reader.rest = span_from(reader.rest, 3);

    int bad_line = ini_parse_stream(next_line, &reader, on_entry, &reader);
    if (bad_line && bad_line != reader.failed_at)
        error_set("expected 'key = value'");
    return !bad_line || fail_in("%s:%d", settings->file, bad_line);
}

bool settings_load(struct settings *settings, const char *file)
{
    *settings = (struct settings){.file = file, .prefix_map = "", .kinds = MAP_BOTH, .postlink = true};
    if (file && !read_file(settings))
        return false;
    if (!settings->sort.count)
        vec_push(&settings->sort, "pmu-events");
    for (const struct key *key = keys; key < keys + COUNT(keys); key++) {
        const char *value = key->type == TYPE_PROGRAM ? NULL : getenv(key->variable);
        if (value && key->type == TYPE_LIST)
            *(strings *)((char *)settings + key->field) = (strings){0};
        if (value && !assign(settings, key, value, NULL))
            return fail_in("%s", key->variable);
    }
    return true;
}

bool settings_disabled(void)
{
    const char *value = getenv("RBCC_DISABLE");
    bool on = false;
    return value && parse_switch(value, &on) && on;
}

bool settings_match(const strings *globs, const char *name)
{
    vec_each(glob, globs) {
        const char *pattern = text_after(*glob, "./") ? *glob + 2 : *glob + (**glob == '/');
        if (text_after(pattern, "**/") && fnmatch(pattern + strlen("**/"), name, FNM_LEADING_DIR) == 0)
            return true;
        /* A directory stands for everything in it. */
        if (fnmatch(text_ends(pattern, "/") ? text_format("%s*", pattern) : pattern, name, FNM_LEADING_DIR) ==
            0)
            return true;
    }
    return false;
}

void settings_log(const struct settings *settings, const char *format, ...)
{
    int descriptor =
        settings->log ? open(settings->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0)
        return;
    va_list values;
    va_start(values, format);
    const char *line = text_printable(text_vformat(format, values));
    va_end(values);
    /* One write, so that the lines of parallel jobs do not mix. */
    file_write_descriptor(descriptor, span_of(text_format("[%d] %s\n", getpid(), line)));
    close(descriptor);
}
