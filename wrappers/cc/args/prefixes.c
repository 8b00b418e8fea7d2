#include "wrappers/cc/args/prefixes.h"

#include "common/project/settings.h"

unsigned prefixes_kinds_of(const struct argument *argument)
{
    static const unsigned kinds[] = {
        [MEANS_FILE_MAP] = MAP_BOTH, [MEANS_DEBUG_MAP] = MAP_DEBUG, [MEANS_MACRO_MAP] = MAP_MACRO};
    if (argument->meaning >= COUNT(kinds) || !strchr(argument->value, '='))
        return 0;
    return kinds[argument->meaning];
}

static bool has_prefix(const map *prefixes, const char *from)
{
    vec_each(prefix, prefixes)
        if (text_equal(prefix->from, from))
            return true;
    return false;
}

static map own_prefixes(unsigned kind, const struct cmdline *line, const struct abilities *compiler)
{
    /* clang prefers the longest map, and then the first. From version 17, of debug maps the last wins. */
    bool is_clang = compiler->can & IS_CLANG;
    bool by_length = is_clang && (kind == MAP_MACRO || compiler->version < 17);
    map own = {0};
    vec_each(argument, &line->arguments) {
        const char *value = argument->value;
        if (!(prefixes_kinds_of(argument) & kind) || text_equal(value, "="))
            continue;
        const char *equals;
        if (is_clang)
            equals = strchr(value, '=');
        else
            equals = strrchr(value, '=');
        const char *from = text_copy(value, (size_t)(equals - value));
        if (!by_length || !has_prefix(&own, from))
            map_add_prefix(&own, from, equals + 1);
    }
    if (by_length)
        map_sort(&own);
    return own;
}

struct prefixes prefixes_make(unsigned kind, const map *rules, const strings *unmapped,
                              const struct cmdline *line, const struct abilities *compiler)
{
    struct prefixes made = {.own = own_prefixes(kind, line, compiler)};
    vec_each(rule, rules) {
        /* The final slash keeps /a/b from matching /a/bc. The whole list says what the prefix becomes, so the
         * order of the flags need not repeat the order of the rules. */
        const char *from = text_format("%s/", rule->from);
        if (!map_find(&made.own, span_of(from)) && !has_prefix(&made.ours, from))
            map_add_prefix(&made.ours, from, map_path(rules, from));
    }
    vec_each(file, unmapped)
        if (map_find(&made.ours, span_of(*file)) && !map_find(&made.own, span_of(*file)))
            map_add_prefix(&made.ours, *file, *file);
    map_sort(&made.ours);
    map_append(&made.all, &made.ours);
    map_append(&made.all, &made.own);
    return made;
}

bool prefixes_differ_inside(const map *prefixes, const char *directory)
{
    const char *name = map_path(prefixes, directory);
    vec_each(prefix, prefixes) {
        const char *rest = text_after(prefix->from, directory);
        if (rest && !text_equal(prefix->to, text_format("%s%s", name, rest)))
            return true;
    }
    return false;
}

void prefixes_add_flags(const struct abilities *compiler, const char *name, const map *prefixes,
                        strings *flags)
{
    bool splits_at_last_equals = compiler->can & IS_GCC && compiler->version >= 8;
    vec_each(prefix, prefixes)
        if (!strchr(splits_at_last_equals ? prefix->to : prefix->from, '='))
            vec_push(flags, text_format("-f%s-prefix-map=%s=%s", name, prefix->from, prefix->to));
}
