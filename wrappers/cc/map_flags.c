#include "wrappers/cc/map_flags.h"

#include "common/os/path.h"

/* One kind of flag. */
struct flags {
    map real;    /* The maps for the caller's paths. */
    map aliased; /* The maps for our own aliases. */
};

bool map_flags_replace_own(const struct call *call, const struct plan *plan)
{
    /* gfortran takes the flags, though its __FILE__ ignores them. */
    bool accepts = call->line.languages & LANGUAGE_FORTRAN && call->abilities.version >= 8;
    if (call->abilities.known && !call_can(call, CAN_MAP_MACROS) && !accepts)
        return true;
    if (plan->omits_debug_maps || plan->omits_roots)
        return true;
    return plan->facts.equals_in_root;
}

/* For a plan whose debug names start from the working directory instead of the root. */
static map from_working_directory(const struct call *call, const map *prefixes)
{
    const char *up = path_relative("/", path_normal(path_join("/", call->directory_name)));
    map moved = {0};
    vec_each(prefix, prefixes) {
        struct rule rule = *prefix;
        if (rule.to[0] != '/' && !map_find(&call->debug.own, span_of(rule.from)))
            rule.to = text_format("%s/%s", up, text_after(rule.to, "./") ? rule.to + 2 : rule.to);
        vec_push(&moved, rule);
    }
    return moved;
}

static void add_neighbour(const char *here, const char *path, const map *prefixes, map *added)
{
    const char *rest = text_after(path, here);
    if (!rest || !*rest || *rest == '/')
        return;
    const char *name = text_copy(path, strlen(here) + strcspn(rest, "/"));
    if (!map_find(added, span_of(name)) || text_equal(map_find(added, span_of(name))->from, here))
        map_add_prefix(added, name, map_path(prefixes, name));
}

/* A map for the working directory itself has no final slash, so it also matches /a/bc beside /a/b. Where the
 * directory cannot be hidden instead, the neighbours that the command line names get maps of their own. */
static void add_working_directory(const struct call *call, const char *name, const map *all, map *real)
{
    const char *here = call->roots.working_directory, *inside = text_format("%s/", here);
    map added = {0};
    map_add_prefix(&added, here, name);
    if (!map_find(real, span_of(inside)) || !text_equal(map_find(real, span_of(inside))->from, inside))
        map_add_prefix(&added, inside, map_path(all, inside));
    if (call->line.traits & TRAIT_DEBUG && call_can(call, CAN_NEST_MAPS)) {
        add_neighbour(here, call->tool.path, all, &added);
        vec_each(argument, &call->line.arguments)
            add_neighbour(here, argument->value, all, &added);
    }
    map_append(real, &added);
    map_sort(real);
}

/* Where the root is the recorded directory, headers that the caller reaches from the working directory need
 * that put in front.
 */
static void add_relative_directories(const struct call *call, map *prefixes)
{
    vec_each(input, &call->line.arguments) {
        const char *path = input->value;
        if (!names_an_input(input) || is_source(input) || strchr("/=$", *path) || call_maps(call, path))
            continue;
        const char *from = "./";
        if (names_a_directory(input))
            from = text_format("%s/", path);
        if (text_ends(from, "//"))
            from = path;
        if (!map_find(prefixes, span_of(from)))
            map_add_prefix(
                prefixes, from,
                text_format("%s/%s", call->directory_name, from + (text_after(from, "./") ? 2 : 0)));
    }
    map_sort(prefixes);
}

/* Debug names start from the working directory, and climb to the root with `..`. */
static bool climbs(const struct plan *plan)
{
    return plan_has(plan, METHOD_JOIN_NAMES) && !plan->records_root;
}

static bool is_told_directory(const struct plan *plan)
{
    return plan->records_root && plan->facts.takes_directory_name && !plan_has(plan, METHOD_HIDE_DIRECTORY);
}

static struct flags debug_flags(const struct spelling *spelling, const struct plan *plan)
{
    const struct call *call = spelling->call;
    const char *name = ".";
    if (!plan->records_root)
        name = call->directory_name;
    map ours = {0}, all = {0}, for_aliases = {0};
    map_append(&ours, &call->debug.ours);
    if (climbs(plan))
        ours = from_working_directory(call, &ours);
    map_append(&all, &ours);
    map_append(&all, &call->debug.own);
    /* The caller's relative names no longer start from the recorded directory. */
    if (plan->records_root) {
        map_add_prefix(&for_aliases, "", text_format("%s/", call->directory_name));
        map_add_prefix(&for_aliases, "/", "/");
    }
    map_append(&for_aliases, &all);

    struct flags flags = {ours, alias_prefixes(&spelling->aliases, &for_aliases)};
    if (plan_has(plan, METHOD_HIDE_DIRECTORY))
        map_add_prefix(&flags.aliased, ALIAS_HERE, name);
    else if (!is_told_directory(plan) && (plan->facts.in_a_root || climbs(plan)))
        add_working_directory(call, name, &all, &flags.real);
    bool keeps_relative_names = !plan->leaves_directory && !plan->facts.has_type_format;
    if (plan->records_root && plan->facts.takes_directory_name && keeps_relative_names)
        add_relative_directories(call, &flags.real);
    if (map_flags_replace_own(call, plan))
        map_append(&flags.real, &call->debug.own);
    return flags;
}

static void add_flags(const struct call *call, const struct plan *plan, const char *kind,
                      const struct flags *flags, strings *before, strings *after)
{
    map wanted = {0};
    vec_each(prefix, &flags->real) {
        /* gcc hands its debug maps to the assembler, which splits them at the first `=`. */
        if (strchr(prefix->from, '=') && !text_equal(kind, "macro"))
            continue;
        if (prefix->from[0] != '/' || !plan->omits_roots)
            vec_push(&wanted, *prefix);
    }
    prefixes_add_flags(&call->abilities, kind, &wanted, before);
    prefixes_add_flags(&call->abilities, kind, &flags->aliased, after);
}

static void add_macro_flags(const struct spelling *spelling, const struct plan *plan, strings *before,
                            strings *after)
{
    const struct call *call = spelling->call;
    struct flags flags = {map_flags_replace_own(call, plan) ? call->macro.all : call->macro.ours,
                          alias_prefixes(&spelling->aliases, &call->macro.all)};
    /* gfortran warns about the macro flag, but not about the one that implies it. */
    add_flags(call, plan, call->line.languages & LANGUAGE_FORTRAN ? "file" : "macro", &flags, before, after);
    /* A map implies -ffile-reproducible, which tidies every __FILE__. Only the caller's own may do that. */
    if (!call_can(call, DROPS_LEADING_DOT) || call->macro.own.count)
        return;
    if (call->macro.ours.count)
        vec_push(before, "-fno-file-reproducible");
}

/* clang warns about a flag that no step uses, which fails configure probes. */
static bool uses_debug_map(const struct call *call)
{
    const struct cmdline *line = &call->line;
    if (!call_can(call, CAN_MAP_DEBUG) || line->stage < STAGE_COMPILE)
        return false;
    if (!call_can(call, IS_CLANG))
        return true;
    if (line->traits &
        TRAIT_COVERAGE) /* clang's notes for gcov take their names from the debug information. */
        return false;
    if (line->traits & TRAIT_EXTERNAL_ASSEMBLER && line->languages == LANGUAGE_ASSEMBLY)
        return call->abilities.version >= 10;
    return line->source_count || line->stage == STAGE_LINK;
}

/* clang removes doubled slashes from a name before it applies a coverage map. */
static void add_coverage_flags(const struct call *call, const struct plan *plan, struct flags flags,
                               strings *before, strings *after)
{
    map aliased = {0};
    vec_each(prefix, &flags.aliased)
        map_add_prefix(
            &aliased, text_format("%s%s", path_normal(prefix->from), text_ends(prefix->from, "/") ? "/" : ""),
            prefix->to);
    flags.aliased = aliased;
    add_flags(call, plan, call->abilities.version > 12 ? "coverage" : "profile", &flags, before, after);
}

map map_flags_add(const struct spelling *spelling, const struct plan *plan, strings *before, strings *after)
{
    const struct call *call = spelling->call;
    bool has_macros = call->line.languages & LANGUAGES_WITH_MACROS;
    bool maps_macros = has_macros && !plan_maps_text(plan) && !plan->facts.has_failed;
    if (call_can(call, CAN_MAP_MACROS) && maps_macros)
        add_macro_flags(spelling, plan, before, after);
    if (!call->directory_name)
        return (map){0};
    struct flags flags = debug_flags(spelling, plan), given = flags;
    /* The directory's own map nests in no other, and without it clang would split each name in two. */
    if (plan->omits_debug_maps) {
        given = (struct flags){0};
        if (plan_has(plan, METHOD_HIDE_DIRECTORY))
            vec_push(&given.aliased, flags.aliased.at[flags.aliased.count - 1]);
    }
    if (is_told_directory(plan))
        vec_push(before, "-ffile-compilation-dir=.");
    if (uses_debug_map(call))
        add_flags(call, plan, "debug", &given, before, after);
    if (plan->facts.maps_coverage && plan->facts.makes_code && has_macros)
        add_coverage_flags(call, plan, flags, before, after);
    return flags.aliased;
}
