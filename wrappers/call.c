#include "wrappers/call.h"

#include "common/file.h"
#include "common/path.h"
#include "common/sort_rule.h"
#include "wrappers/flags.h"
#include "wrappers/launchers.h"

static struct mentions mentions_in(const struct cmdline *line)
{
    struct mentions mentions = {0};
    vec_each(argument, &line->arguments) {
        if (is_source(argument))
            vec_push(&mentions.sources, argument->value);
        else if (argument->meaning == MEANS_INCLUDE_DIRECTORY)
            vec_push(&mentions.directories, argument->value);
        else if (argument->meaning == MEANS_INCLUDE_FILE)
            vec_push(&mentions.directories, path_directory(argument->value));
        else if (argument->meaning == MEANS_OUTPUT)
            vec_push(&mentions.outputs, argument->value);
    }
    return mentions;
}

static void note_neighbour(struct call *call, const char *root, const char *path)
{
    const char *rest = text_after(path, root);
    if (rest && *rest && *rest != '/')
        strings_add_once(&call->neighbours, text_copy(path, strlen(root) + strcspn(rest, "/")));
}

/* Only the map for the working directory lacks a final slash, so only its neighbours are in danger. */
static void find_neighbours(struct call *call)
{
    const char *here = call->roots.working_directory;
    const struct rule *rule = map_find(&call->roots.rules, span_of(here));
    if (!rule || !text_equal(rule->from, here) || !(call->line.traits & TRAIT_DEBUG))
        return;
    note_neighbour(call, here, call->tool.path);
    vec_each(argument, &call->line.arguments)
        note_neighbour(call, here, argument->value);
    /* A cache hashes the number of maps, so behind one, what lies beside the root must not count. */
    strings names = {0};
    if (!call->tool.launchers.count)
        file_list(path_directory(here), &names);
    vec_each(name, &names)
        if (text_after(*name, path_base(here)))
            note_neighbour(call, here, path_join(path_directory(here), *name));
}

static const char *reason_to_leave(const struct call *call)
{
    if (call->roots.settings.disable)
        return "RBCC_DISABLE is set";
    /* Its profile is still recorded and replayed. */
    if (call->is_unmapped && !(call->line.traits & TRAIT_PROFILE_GENERATE) &&
        !(call->line.traits & TRAIT_PROFILE_USE && call->roots.settings.profile))
        return "RBCC_EXCLUDE names the source";
    return NULL;
}

static void find_maps(struct call *call)
{
    for (unsigned kind = MAP_DEBUG; kind <= MAP_MACRO; kind++) {
        struct prefixes *maps = &call->maps[kind];
        maps->own = flags_own_maps(call, kind);
        if (!call->untouched && !call->is_unmapped)
            maps->ours = flags_prefixes(call, kind);
        map_append(&maps->all, &maps->ours);
        map_append(&maps->all, &maps->own);
    }
}

static bool examine_paths(struct call *call)
{
    struct mentions mentions = mentions_in(&call->line);
    sort_rules rules = {0};
    if (!roots_find(&call->roots, &mentions) || !sort_rules_from(&call->roots.settings, &rules))
        return false;
    vec_each(source, &mentions.sources) {
        if (roots_exclude(&call->roots, *source))
            vec_push(&call->excluded, *source);
        else if (sort_rules_for_source(&rules, &call->roots, *source).count)
            vec_push(&call->with_tables, *source);
    }
    call->is_unmapped = call->excluded.count && call->excluded.count == call->line.source_count;
    call->untouched = reason_to_leave(call);
    return true;
}

bool call_examine(struct call *call, const struct tool *tool, const char *product)
{
    *call = (struct call){.tool = *tool, .line.given = tool->arguments, .untouched = "RBCC_DISABLE is set"};
    /* A ccache in front must not take an untouched compile for a mapped one. */
    if (strings_contain(&tool->arguments, "-E"))
        launchers_look_up(&call->tool, false);
    if (settings_disabled())
        return true;
    cmdline_parse(&call->line, &tool->arguments);
    call->untouched = "it is a query";
    call->product = product ? product : cmdline_product(&call->line);
    if (call->line.stage != STAGE_QUERY && !tool->is_launcher && !examine_paths(call))
        return false;
    /* An old compiler must be spared the caller's maps even then. */
    bool has_new_flag =
        cmdline_last(&call->line, MEANS_FILE_MAP) || cmdline_last(&call->line, MEANS_MACRO_MAP);
    if (call->untouched && (!has_new_flag || tool->is_launcher || call->roots.settings.disable))
        return true;
    unsigned languages = call->line.languages;
    bool fortran = tool->role->trade == TRADE_FORTRAN || languages & LANGUAGE_FORTRAN;
    call->abilities = probe_compiler(tool, fortran && !(languages & LANGUAGES_WITH_MACROS));
    if (!call->untouched) {
        launchers_look_up(&call->tool, true);
        find_neighbours(call);
    }
    find_maps(call);
    return true;
}
