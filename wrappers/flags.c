#include "wrappers/flags.h"

unsigned flags_kinds_of(const struct argument *argument)
{
    static const unsigned kinds[] = {
        [MEANS_FILE_MAP] = MAP_BOTH, [MEANS_DEBUG_MAP] = MAP_DEBUG, [MEANS_MACRO_MAP] = MAP_MACRO};
    return argument->meaning < COUNT(kinds) && strchr(argument->value, '=') ? kinds[argument->meaning] : 0;
}

static bool splits_at_last_equals(const struct call *call)
{
    return call_can(call, IS_GCC) && call->abilities.version >= 8;
}

static int shortest_first(const void *a, const void *b)
{
    const struct rule *first = a, *second = b;
    int order = ORDER(strlen(first->from), strlen(second->from));
    return order ? order : strcmp(first->from, second->from);
}

void flags_sort(map *prefixes)
{
    vec_sort(prefixes, shortest_first);
}

bool flags_change(const struct call *call, const char *path)
{
    struct span inside = span_of(text_format("%s/", path));
    return map_find(&call->maps[MAP_MACRO].all, inside) || map_find(&call->maps[MAP_DEBUG].all, inside);
}

static bool has_prefix(const map *prefixes, const char *from)
{
    vec_each(prefix, prefixes)
        if (text_equal(prefix->from, from))
            return true;
    return false;
}

map flags_own_maps(const struct call *call, unsigned kind)
{
    /* Up to version 16, clang prefers the longest map, and then the first. */
    bool by_length = call_can(call, IS_CLANG) && call->abilities.version < 17;
    map own = {0};
    vec_each(argument, &call->line.arguments) {
        if (!(flags_kinds_of(argument) & kind) || text_equal(argument->value, "="))
            continue;
        const char *value = argument->value;
        const char *equals = call_can(call, IS_CLANG) ? strchr(value, '=') : strrchr(value, '=');
        struct rule rule = {text_copy(value, (size_t)(equals - value)), equals + 1, true, false,
                            "the command line"};
        if (!by_length || !has_prefix(&own, rule.from))
            vec_push(&own, rule);
    }
    if (by_length)
        flags_sort(&own);
    return own;
}

/* Asks the whole list what `from` becomes, so the order of the flags need not repeat the order of the rules.
 */
static void add_prefix(map *prefixes, const map *rules, const map *own, const char *from)
{
    if (!map_find(own, span_of(from)) && !has_prefix(prefixes, from))
        vec_push(prefixes, (struct rule){from, map_path(rules, from), .plain_prefix = true});
}

map flags_prefixes(const struct call *call, unsigned kind)
{
    const map *rules = &call->roots.rules;
    map own = call->maps[kind].own, prefixes = {0};
    if (!(call->roots.settings.kinds & kind))
        return prefixes;
    /* The final slash keeps /a/b from matching /a/bc. */
    vec_each(rule, rules)
        add_prefix(&prefixes, rules, &own, text_format("%s/", rule->from));

    const char *here = call->roots.working_directory;
    const struct rule *rule = map_find(rules, span_of(here));
    if (kind == MAP_DEBUG && rule && text_equal(rule->from, here) && !map_find(&own, span_of(here))) {
        add_prefix(&prefixes, rules, &own, here);
        vec_each(neighbour, &call->neighbours)
            add_prefix(&prefixes, rules, &own, text_format("%s/", *neighbour));
    }
    vec_each(source, &call->excluded)
        if (kind == MAP_MACRO && map_find(&prefixes, span_of(*source)))
            add_prefix(&prefixes, &(map){0}, &own, *source);
    flags_sort(&prefixes);
    return prefixes;
}

/* False if this compiler would split the rule's flag at the wrong `=`. */
static bool can_express(const struct call *call, const struct rule *rule)
{
    return !strchr(splits_at_last_equals(call) ? rule->to : rule->from, '=');
}

void flags_add(const struct call *call, unsigned kind, const map *prefixes, strings *flags)
{
    static const char *const names[] = {[MAP_DEBUG] = "debug", [MAP_MACRO] = "macro", [MAP_BOTH] = "file"};
    vec_each(prefix, prefixes)
        if (can_express(call, prefix))
            vec_push(flags, text_format("-f%s-prefix-map=%s=%s", names[kind], prefix->from, prefix->to));
}
