/* Reads the text form of a recording. */
#include "common/base/error.h"
#include "common/os/file.h"
#include "profile/kinds.h"
#include "profile/recording.h"

#include <ctype.h>
#include <errno.h>

struct parser {
    struct recording *recording;
    struct object *object;
    struct function *function;
    struct span rest; /* What is left of the line. */
    bool ended;
};

static struct span take_word(struct span *rest)
{
    size_t start = 0, end;
    while (start < rest->size && isspace((unsigned char)rest->data[start]))
        start++;
    for (end = start; end < rest->size && !isspace((unsigned char)rest->data[end]);)
        end++;
    struct span word = {rest->data + start, end - start};
    *rest = span_from(*rest, end);
    return word;
}

static bool is_keyword(struct span word, const char *keyword)
{
    if (word.size != strlen(keyword))
        return false;
    return strncasecmp(word.data, keyword, word.size) == 0;
}

static bool unescape(struct span word, const char **name)
{
    char *out = pool_alloc(word.size + 1, 1);
    *name = out;
    for (size_t at = 0; at < word.size; at++, out++) {
        bool is_escape = word.data[at] == '%' && at + 2 < word.size &&
                         isxdigit((unsigned char)word.data[at + 1]) &&
                         isxdigit((unsigned char)word.data[at + 2]);
        *out = (char)(is_escape ? strtol((char[]){word.data[at + 1], word.data[at + 2], 0}, NULL, 16)
                                : word.data[at]);
        if (!*out || (word.data[at] == '%' && !is_escape))
            return fail("a name has a wrong escape");
        at += is_escape ? 2 : 0;
    }
    if (!word.size)
        return fail("a name is missing");
    return true;
}

static bool read_number(struct span word, int base, uint64_t *number)
{
    char digits[24] = "", *end;
    memcpy(digits, word.data, word.size < sizeof digits ? word.size : 0);
    errno = 0;
    *number = strtoull(digits, &end, base);
    if (!word.size || (size_t)(end - digits) != word.size || errno)
        return fail("'%.*s' is not a number", word.size > 40 ? 40 : (int)word.size, word.data);
    return true;
}

static bool take_compiler(struct parser *parser)
{
    struct span name = take_word(&parser->rest), version = take_word(&parser->rest);
    const char *family = "gcc";
    if (!is_keyword(name, "gcc")) {
        if (is_keyword(name, "clang"))
            family = "clang";
        else
            family = NULL;
    }
    if (!family || !version.size || version.size > 64 || memchr(version.data, 0, version.size) ||
        parser->recording->compiler)
        return fail("expected one 'compiler gcc VERSION' or 'compiler clang VERSION'");
    parser->recording->compiler = text_format("%s %.*s", family, (int)version.size, version.data);
    return true;
}

static bool take_flag(struct parser *parser)
{
    const char *flag;
    if (!unescape(take_word(&parser->rest), &flag))
        return false;
    vec_push(&parser->recording->flags, flag);
    return true;
}

static bool take_object(struct parser *parser)
{
    struct object object = {0};
    if (!unescape(take_word(&parser->rest), &object.name))
        return false;
    struct span rest = parser->rest;
    if ((object.uses_lto = is_keyword(take_word(&rest), "lto")))
        parser->rest = rest;
    vec_push(&parser->recording->objects, object);
    parser->object = &parser->recording->objects.at[parser->recording->objects.count - 1];
    parser->function = NULL;
    if (!parser->recording->compiler)
        return fail("no compiler is named before it");
    return true;
}

static bool take_source(struct parser *parser)
{
    struct source source;
    uint64_t hash;
    if (!unescape(take_word(&parser->rest), &source.name))
        return false;
    if (!read_number(take_word(&parser->rest), 16, &hash))
        return false;
    source.hash = text_format("%016jx", (uintmax_t)hash);
    vec_push(&parser->object->sources, source);
    return true;
}

static bool take_summary(struct parser *parser)
{
    numbers summary = {0};
    for (struct span word; (word = take_word(&parser->rest)).size;) {
        uint64_t number;
        if (!read_number(word, 10, &number))
            return false;
        vec_push(&summary, number);
    }
    vec_push(&parser->object->summaries, summary);
    if (summary.count < 2)
        return fail("the summary is too short");
    return true;
}

static bool take_function(struct parser *parser)
{
    struct function function = {.file = ""};
    bool sound = unescape(take_word(&parser->rest), &function.name), has_checksum = false;
    for (struct span word; sound && (word = take_word(&parser->rest)).size;) {
        const char *equals = memchr(word.data, '=', word.size), *colon = memrchr(word.data, ':', word.size);
        struct span key = {word.data, equals ? (size_t)(equals - word.data) : 0},
                    value = span_from(word, key.size + 1);
        if (is_keyword(key, "graph"))
            sound = has_checksum = read_number(value, 16, &function.checksum);
        else if (is_keyword(key, "ident"))
            sound = read_number(value, 16, &function.ident);
        else if (is_keyword(key, "at") && colon)
            sound = unescape((struct span){value.data, (size_t)(colon - value.data)}, &function.file) &&
                    read_number(span_from(word, (size_t)(colon - word.data) + 1), 10, &function.line);
        else
            sound = fail("expected graph=, ident= or at=FILE:LINE");
    }
    vec_push(&parser->object->functions, function);
    parser->function = &parser->object->functions.at[parser->object->functions.count - 1];
    if (!sound)
        return false;
    if (!has_checksum)
        return fail("the function lacks graph=");
    return true;
}

static bool take_counters(struct parser *parser, const char *kind)
{
    struct counters counters = {kind, {0}};
    for (struct span word; (word = take_word(&parser->rest)).size;) {
        struct value value = {0};
        struct span name = span_from(word, 1);
        const char *second = memchr(name.data, '@', name.size);
        size_t length = name.size;
        if (second)
            length = (size_t)(second - name.data);
        if (word.data[0] != '@' ? !read_number(word, 10, &value.number)
                                : !unescape((struct span){name.data, length}, &value.function) ||
                                      (second && !unescape(span_from(name, length + 1), &value.object)))
            return false;
        vec_push(&counters.values, value);
    }
    if (!parser->function)
        return fail("counters outside a function");
    vec_push(&parser->function->counters, counters);
    return true;
}

static bool take_end(struct parser *parser)
{
    return parser->ended = true;
}

static bool take_line(struct parser *parser)
{
    static const struct {
        const char *keyword;
        bool (*take)(struct parser *parser);
        bool needs_object;
    } lines[] = {{"compiler", take_compiler, false},
                 {"flag", take_flag, false},
                 {"object", take_object, false},
                 {"source", take_source, true},
                 {"summary", take_summary, true},
                 {"function", take_function, true},
                 {"end", take_end, false}};
    struct span keyword = take_word(&parser->rest);
    if (!keyword.size || keyword.data[0] == '#')
        return true;
    if (parser->ended)
        return fail("text after 'end'");
    for (size_t i = 0; i < COUNT(lines); i++)
        if (is_keyword(keyword, lines[i].keyword)) {
            if (!parser->object && lines[i].needs_object)
                return fail("'%s' outside an object", lines[i].keyword);
            if (!lines[i].take(parser))
                return false;
            if (take_word(&parser->rest).size)
                return fail("more words than expected");
            return true;
        }
    const char *word = text_copy(keyword.data, keyword.size > 40 ? 40 : keyword.size);
    const struct kind *kind = kinds_find(word);
    if (kind)
        return take_counters(parser, kind->name);
    return fail("unknown word '%s'", word);
}

static struct span without_preamble(struct span text)
{
    for (text = span_without_bom(text); text.size;) {
        struct span rest = text, line = span_take_line(&rest), word = take_word(&line);
        if (word.size && word.data[0] != '#')
            break;
        text = rest;
    }
    return text;
}

bool recording_is(struct span text)
{
    text = without_preamble(text);
    return is_keyword(take_word(&text), "rbcc-profile");
}

/* Skips the object that starts here, unless its first source is the wanted one. */
static bool skip_other_object(struct span *text, const char *wanted)
{
    struct span rest = *text, line = span_take_line(&rest), word = {0};
    const char *name;
    if (!is_keyword(take_word(&line), "object"))
        return false;
    for (struct span ahead = rest; ahead.size && (!word.size || word.data[0] == '#'); word = take_word(&line))
        line = span_take_line(&ahead);
    if (is_keyword(word, "source") && (!unescape(take_word(&line), &name) || text_equal(name, wanted)))
        return false;
    do {
        *text = rest;
        line = span_take_line(&rest);
        word = take_word(&line);
    } while (text->size && !is_keyword(word, "object") && !is_keyword(word, "end"));
    return true;
}

bool recording_parse(struct span text, const char *source, struct recording *recording)
{
    struct parser parser = {.recording = recording};
    struct span rest = without_preamble(text), first = span_take_line(&rest);
    *recording = (struct recording){0};
    if (!is_keyword(take_word(&first), "rbcc-profile"))
        return fail(span_starts(text, "\xff\xfe") || span_starts(text, "\xfe\xff")
                        ? "it is UTF-16; save it as UTF-8"
                        : "not a file from 'rbpath profile record'");
    if (!is_keyword(take_word(&first), "1"))
        return fail("its format version is not 1, the only one that this rbcc knows");
    while (rest.size) {
        size_t offset = text.size - rest.size, line = 1;
        if (source && skip_other_object(&rest, source))
            continue;
        parser.rest = span_take_line(&rest);
        if (take_line(&parser))
            continue;
        for (size_t at = 0; at < offset; at++)
            line += text.data[at] == '\n';
        return fail_in("line %zu", line);
    }
    recording_sort(recording);
    if (!parser.ended)
        return fail("it is cut short: the last line is not 'end'");
    if (!recording->compiler)
        return fail("it names no compiler");
    return true;
}

bool recording_read(const char *path, const char *source, struct recording *recording)
{
    struct span text;
    if (!file_map(path, &text))
        return false;
    bool done = recording_parse(text, source, recording) || fail_in("%s", path);
    file_unmap(text);
    return done;
}
