#include "wrappers/cc/names/messages.h"

#include "common/os/path.h"

#include <ctype.h>
#include <limits.h>

static bool is_caret_line(struct span line)
{
    bool in_colour = false, has_caret = false;
    for (size_t i = 0; i < line.size; i++) {
        char byte = line.data[i];
        has_caret |= byte == '^';
        if (byte == '\033' || in_colour)
            in_colour = !isalpha((unsigned char)byte);
        else if (!strchr(" \t\r\n~^|", byte))
            return false;
    }
    return has_caret;
}

static bool starts_a_word(struct span line, size_t at)
{
    if (!at || isspace((unsigned char)line.data[at - 1]))
        return true;
    if (at < 2 || !strchr("mK", line.data[at - 1]))
        return false;
    return strchr("[0123456789", line.data[at - 2]);
}

/* In a message, a file's name is followed by a colon. */
static const struct relative_name *relative_name_at(const struct spelling *spelling, struct span text)
{
    vec_each(name, &spelling->relative_names) {
        if (name->name == name->original || !span_starts(text, name->name))
            continue;
        struct span rest = span_from(text, strlen(name->name));
        for (size_t end = 1; end < rest.size && end < PATH_MAX; end++)
            if (rest.data[end] == ':' &&
                path_exists(text_format("%s%.*s", name->original, (int)end, rest.data)))
                return name;
    }
    return NULL;
}

static struct span restore_relative_names(const struct spelling *spelling, struct span text)
{
    struct buffer out = {0};
    while (text.size) {
        struct span line = span_take_line(&text), ahead = text;
        bool quotes_source = ahead.size && is_caret_line(span_take_line(&ahead));
        for (size_t at = 0; at < line.size;) {
            const struct relative_name *name = NULL;
            if (!quotes_source && starts_a_word(line, at))
                name = relative_name_at(spelling, span_from(line, at));
            if (name) {
                buffer_text(&out, name->original);
                at += strlen(name->name);
            }
            buffer_byte(&out, line.data[at++]);
        }
    }
    return buffer_span(&out);
}

struct span messages_restore(const struct spelling *spelling, struct span text)
{
    const struct argument *format = cmdline_last(&spelling->call->line, MEANS_MESSAGE_FORMAT);
    bool is_json = format && (text_after(format->value, "json") || text_after(format->value, "sarif"));
    if (spelling->relative_names.count)
        text = restore_relative_names(spelling, text);
    return alias_restore(&spelling->aliases, text, is_json ? ESCAPE_STRING : ESCAPE_NONE);
}

static bool is_callers_spelling(const struct call *call, const char *name)
{
    vec_each(input, &call->line.arguments) {
        if (!names_an_input(input) || input->value[0] == '/' || call_maps(call, input->value))
            continue;
        const char *directory;
        if (names_a_directory(input))
            directory = input->value;
        else
            directory = path_leading(input->value);
        if (*directory && text_after(name, directory) && path_exists(name))
            return true;
    }
    return false;
}

static const char *real_name(const struct call *call, const char *name)
{
    if (is_callers_spelling(call, name) || (name[0] != '.' && path_exists(name)))
        return name;
    /* It may start from the working directory. */
    const char *climbed = text_format("./%s", path_normal(path_join(call->directory_name, name)));
    const char *const readings[] = {name, text_after(name, "../") ? climbed : name};
    for (size_t i = 0; i < COUNT(readings); i++) {
        vec_each(prefix, &call->debug.ours) {
            const char *rest = text_after(readings[i], prefix->to);
            if (rest && path_exists(text_format("%s%s", prefix->from, rest)))
                return text_format("%s%s", prefix->from, rest);
        }
    }
    return name;
}

struct span messages_restore_debug_names(const struct call *call, struct span text)
{
    struct buffer out = {0};
    while (text.size) {
        struct span line = span_take_line(&text);
        size_t length = 0;
        while (length + 1 < line.size &&
               !(line.data[length] == ':' && isdigit((unsigned char)line.data[length + 1])))
            length++;
        buffer_text(&out, real_name(call, text_copy(line.data, length)));
        buffer_add(&out, line.data + length, line.size - length);
    }
    return buffer_span(&out);
}

/* gcc and clang drop a leading ./ from a prerequisite, and escape it for make. tcc does neither. */
static const char *as_prerequisite(const struct call *call, const char *name)
{
    if (call_can(call, IS_TCC))
        return name;
    while (text_after(name, "./"))
        name += 1 + strspn(name + 1, "/");
    return name;
}

static const char *escaped(const struct call *call, const char *name)
{
    return alias_escape(name, call_can(call, IS_TCC) ? ESCAPE_NONE : ESCAPE_MAKE);
}

static const char *restored_prerequisite(const struct spelling *spelling, const char *word)
{
    const struct call *call = spelling->call;
    const struct alias *alias = alias_at(&spelling->aliases, span_of(word));
    if (alias)
        return as_prerequisite(
            call, text_format("%s%s", escaped(call, alias->original), word + strlen(alias->name)));
    const char *best = word;
    size_t best_length = 0;
    vec_each(name, &spelling->relative_names) {
        const char *start = escaped(call, as_prerequisite(call, name->name)), *rest = text_after(word, start);
        if (!rest || *word == '/' || strlen(start) < best_length)
            continue;
        best = as_prerequisite(call, text_format("%s%s", escaped(call, name->original), rest));
        best_length = strlen(start);
    }
    return best;
}

/* clang keeps a leading ./ in a rule's target, and gcc does not. */
static const char *as_target(const struct call *call, const char *name)
{
    return escaped(call, call_can(call, IS_CLANG) ? name : as_prerequisite(call, name));
}

static const char *restored_target(const struct spelling *spelling, const char *output, const char *word)
{
    const struct call *call = spelling->call;
    const char *rest = text_after(word, as_target(call, output));
    bool is_ours =
        !(call->line.traits & TRAIT_DEPENDENCY_TARGET) || alias_at(&spelling->aliases, span_of(word));
    if (is_ours && rest && (!*rest || text_equal(rest, ":")))
        return text_format("%s%s", as_target(call, cmdline_product(&call->line)), rest);
    return alias_restore(&spelling->aliases, span_of(word), ESCAPE_MAKE).data;
}

static size_t word_length(const struct call *call, struct span text)
{
    bool is_one_a_line = call_can(call, IS_TCC);
    size_t length = 0;
    while (length < text.size) {
        struct span rest = span_from(text, length);
        if (span_starts(rest, "\\\n") || span_starts(rest, " \\\n") || rest.data[0] == '\n')
            break;
        if (isspace((unsigned char)rest.data[0]) && (!is_one_a_line || !length))
            break;
        length += rest.data[0] == '\\' && rest.size > 1 ? 2 : 1;
    }
    return length;
}

struct span messages_restore_rules(const struct spelling *spelling, const char *output, struct span text)
{
    struct buffer out = {0};
    bool in_targets = true;
    for (size_t length; text.size; text = span_from(text, length)) {
        if (!(length = word_length(spelling->call, text))) {
            buffer_add(&out, text.data, length = 1);
            continue;
        }
        const char *word = text_copy(text.data, length);
        buffer_text(&out, in_targets ? restored_target(spelling, output, word)
                                     : restored_prerequisite(spelling, word));
        in_targets &= !text_ends(word, ":");
    }
    return buffer_span(&out);
}
