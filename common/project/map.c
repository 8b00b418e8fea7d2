#include "common/project/map.h"

#include "common/base/error.h"
#include "common/os/path.h"

#include <ctype.h>

static const char *without_final_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    return text_copy(path, length);
}

void map_add(map *rules, const char *from, const char *to, const char *why)
{
    struct rule rule = {without_final_slashes(from), without_final_slashes(to), .why = why};
    rule.eats_slash = !*to && text_ends(from, "/");
    vec_push(rules, rule);
}

void map_add_weakest(map *rules, const char *from, const char *to, const char *why)
{
    map_add(rules, from, to, why);
    struct rule added = rules->at[rules->count - 1];
    memmove(rules->at + 1, rules->at, (rules->count - 1) * sizeof added);
    rules->at[0] = added;
}

void map_add_prefix(map *rules, const char *from, const char *to)
{
    vec_push(rules, (struct rule){from, to, .plain_prefix = true, .why = "the command line"});
}

static int shortest_first(const void *a, const void *b)
{
    const struct rule *first = a, *second = b;
    int order = ORDER(strlen(first->from), strlen(second->from));
    if (order)
        return order;
    return strcmp(first->from, second->from);
}

void map_sort(map *rules)
{
    vec_sort(rules, shortest_first);
}

void map_add_staging(map *rules, const char *directory)
{
    map_add(rules, directory, "", "--destdir");
    rules->at[rules->count - 1].is_staging = true;
}

static int shortest_then_earliest(const void *a, const void *b)
{
    const struct rule *first = *(const struct rule *const *)a, *second = *(const struct rule *const *)b;
    int order = ORDER(strlen(first->from), strlen(second->from));
    if (order)
        return order;
    return ORDER(first, second);
}

void map_sort_stably(map *rules)
{
    VEC(const void *) places = {0};
    map sorted = {0};
    vec_each(rule, rules)
        vec_push(&places, rule);
    vec_sort(&places, shortest_then_earliest);
    vec_each(place, &places)
        vec_push(&sorted, *(const struct rule *)*place);
    *rules = sorted;
}

map map_escaped(const map *rules)
{
    map escaped = {0};
    vec_each(rule, rules) {
        struct rule copy = *rule;
        copy.from = span_replace(span_replace(span_of(rule->from), "\\", "\\\\"), " ", "\\ ").data;
        if (!text_equal(copy.from, rule->from))
            vec_push(&escaped, copy);
    }
    return escaped;
}

void map_append(map *rules, const map *stronger)
{
    vec_each(rule, stronger)
        vec_push(rules, *rule);
}

const struct rule *map_find(const map *rules, struct span path)
{
    for (size_t i = rules->count; i-- > 0;) {
        const struct rule *rule = &rules->at[i];
        size_t length = strlen(rule->from);
        if (span_starts(path, rule->from) &&
            (rule->plain_prefix || (length < path.size ? path.data[length] == '/' : length > 0)))
            return rule;
    }
    return NULL;
}

const char *rule_replacement(const struct rule *rule, struct span path, size_t *length)
{
    *length = strlen(rule->from);
    bool is_bare = *length == path.size || path.data[*length] != '/';
    if (rule->is_staging && is_bare)
        return "/";
    if (!rule->eats_slash)
        return rule->to;
    if (is_bare)
        return ".";
    ++*length;
    return "";
}

const char *map_path(const map *rules, const char *path)
{
    const struct rule *rule = map_find(rules, span_of(path));
    if (!rule)
        return path;
    size_t length;
    const char *start = rule_replacement(rule, span_of(path), &length);
    return text_format("%s%s", start, path + length);
}

bool map_is_name_byte(char byte)
{
    if (isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80)
        return true;
    return byte && strchr("._-+~@", byte);
}

/* A path starts after punctuation, `file://`, or an option such as -I, but not inside another path. */
static bool path_may_start(struct span text, size_t offset)
{
    while (offset && text.data[offset - 1] == '/')
        offset--;
    size_t start = offset;
    while (start && offset - start < 64 && map_is_name_byte(text.data[start - 1]))
        start--;
    if (start == offset)
        return true;
    if (text.data[start] != '-')
        return false;
    return !start || text.data[start - 1] != '/';
}

static bool path_may_end(struct span text, size_t offset)
{
    if (offset < text.size && text.data[offset] == '.') /* A full stop. */
    {
        if (offset + 1 == text.size)
            return true;
        if (map_is_name_byte(text.data[offset + 1]))
            return false;
        return !strchr("/$%{", text.data[offset + 1]);
    }
    return offset == text.size || !map_is_name_byte(text.data[offset]);
}

const struct rule *map_find_in_text(const map *rules, struct span text, size_t offset)
{
    for (size_t i = rules->count; i-- > 0;) {
        const struct rule *rule = &rules->at[i];
        if (*rule->from && text.data[offset] == *rule->from &&
            span_starts(span_from(text, offset), rule->from) &&
            (rule->plain_prefix || path_may_end(text, offset + strlen(rule->from))) &&
            path_may_start(text, offset))
            return rule;
    }
    return NULL;
}

bool map_may_occur(const map *rules, struct span bytes)
{
    vec_each(rule, rules)
        if (*rule->from && span_find(bytes, rule->from))
            return true;
    return false;
}

const char *map_text(const map *rules, const char *text)
{
    struct span whole = span_of(text);
    if (!map_may_occur(rules, whole))
        return text;
    struct buffer out = {0};
    for (size_t offset = 0, length; offset < whole.size; offset += length) {
        const struct rule *rule = map_find_in_text(rules, whole, offset);
        if (rule)
            buffer_text(&out, rule_replacement(rule, span_from(whole, offset), &length));
        else
            buffer_add(&out, text + offset, length = 1);
    }
    if (text_equal(buffer_string(&out), text))
        return text;
    return buffer_string(&out);
}

const char *map_identifier(const char *path)
{
    char *name = text_copy(path, strlen(path));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return name;
}

map map_for_symbols(const map *rules)
{
    map prefixes = {0};
    vec_each(rule, rules) {
        const char *directory = text_format("%s/", rule->from);
        if (rule->from[0] == '/' && !path_inside(rule->to, rule->from))
            map_add_prefix(&prefixes, text_format("_binary_%s", map_identifier(directory)),
                           text_format("_binary_%s", map_identifier(map_path(rules, directory))));
    }
    return prefixes;
}

static const char escaped[] = "%=:", escapes[] = "#+.";

static const char *decode_side(const char *side, size_t length)
{
    struct buffer out = {0};
    for (size_t i = 0; i < length; i++) {
        if (side[i] != '%') {
            buffer_byte(&out, side[i]);
            continue;
        }
        const char *escape = NULL;
        if (++i < length)
            escape = strchr(escapes, side[i]);
        if (!escape)
            return NULL;
        buffer_byte(&out, escaped[escape - escapes]);
    }
    return buffer_string(&out);
}

bool map_decode(const char *value, map *rules)
{
    static const char name[] = MAP_VARIABLE;
    strings items = strings_split(value, ":");
    vec_each(item, &items) {
        const char *equals = strchr(*item, '=');
        if (!equals || strchr(equals + 1, '='))
            return fail("%s: '%s' needs exactly one '=', as in TARGET=SOURCE", name, *item);
        const char *to = decode_side(*item, (size_t)(equals - *item));
        const char *from = decode_side(equals + 1, strlen(equals + 1));
        if (!to || !from)
            return fail("%s: '%s' has a '%%' that is not %%#, %%+ or %%.", name, *item);
        map_add(rules, from, to, name);
    }
    return true;
}

static void encode_side(struct buffer *out, const char *side)
{
    for (; *side; side++) {
        const char *special = strchr(escaped, *side);
        if (special)
            buffer_byte(out, '%');
        buffer_byte(out, special ? escapes[special - escaped] : *side);
    }
}

const char *map_encode_rule(const char *from, const char *to)
{
    struct buffer out = {0};
    encode_side(&out, to);
    buffer_byte(&out, '=');
    encode_side(&out, from);
    return out.data;
}
