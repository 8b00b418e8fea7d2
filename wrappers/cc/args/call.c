#include "wrappers/cc/args/call.h"

#include "common/os/path.h"
#include "common/project/channel.h"
#include "common/project/sort_rule.h"
#include "wrappers/cc/args/date_macros.h"

static struct mentions mentions_in(const struct cmdline *line)
{
    struct mentions mentions = {0};
    vec_each(argument, &line->arguments) {
        if (is_source(argument))
            vec_push(&mentions.sources, argument->value);
        else if (names_a_directory(argument))
            vec_push(&mentions.directories, argument->value);
        else if (argument->meaning == MEANS_INCLUDE_FILE)
            vec_push(&mentions.directories, path_directory(argument->value));
        else if (argument->meaning == MEANS_OUTPUT)
            vec_push(&mentions.outputs, argument->value);
    }
    return mentions;
}

static const char *reason_to_leave(const struct call *call)
{
    if (call->roots.settings.disable)
        return "RBCC_DISABLE is set";
    /* An excluded source's profile is still recorded and replayed. */
    if (!call->is_unmapped || call->line.traits & TRAIT_PROFILE_GENERATE)
        return NULL;
    if (call->line.traits & TRAIT_PROFILE_USE && call->roots.settings.profile)
        return NULL;
    return "RBCC_EXCLUDE names the source";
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

static void find_maps(struct call *call)
{
    static const map none;
    unsigned kinds = 0;
    if (!call->untouched && !call->is_unmapped)
        kinds = call->roots.settings.kinds;
    const map *macro_rules = &none;
    if (kinds & MAP_MACRO)
        macro_rules = &call->roots.rules;
    const map *debug_rules = &none;
    if (kinds & MAP_DEBUG)
        debug_rules = &call->roots.rules;
    call->macro = prefixes_make(MAP_MACRO, macro_rules, &call->excluded, &call->line, &call->abilities);
    call->debug = prefixes_make(MAP_DEBUG, debug_rules, &(strings){0}, &call->line, &call->abilities);
    const char *here = call->roots.working_directory;
    if (!here)
        return;
    bool is_own = map_find(&call->debug.own, span_of(here));
    call->directory_name = map_path(is_own ? &call->debug.own : debug_rules, here);
}

static bool compiles_fortran(const struct call *call)
{
    unsigned languages = call->line.languages;
    if (languages & LANGUAGES_WITH_MACROS)
        return false;
    return call->tool.role->kind == KIND_FORTRAN || languages & LANGUAGE_FORTRAN;
}

static bool has_response_file(const strings *words)
{
    vec_each(word, words)
        if (**word == '@')
            return true;
    return false;
}

bool call_examine(struct call *call, const struct tool *tool, const char *product)
{
    *call = (struct call){.tool = *tool,
                          .line = {.given = tool->arguments, .options_end = SIZE_MAX},
                          .untouched = "RBCC_DISABLE is set"};
    /* Turning the maps off does not turn a pin off, and the date macros need the compiler's kind. */
    bool pins_dates = channel_has(TERM_CLOCK | TERM_DATES);
    if (settings_disabled() && !pins_dates)
        return true;
    call->untouched = "it is a query";
    if (tool->is_launcher)
        return true;
    cmdline_parse(&call->line, &tool->arguments, false);
    /* An old compiler must be spared the caller's maps even in a query. */
    bool has_new_flag =
        cmdline_last(&call->line, MEANS_FILE_MAP) || cmdline_last(&call->line, MEANS_MACRO_MAP);
    if (call->line.stage == STAGE_QUERY && !has_new_flag)
        return true;
    call->abilities = probe_compiler(tool, compiles_fortran(call));
    if (call_can(call, IS_GCC) && call->abilities.version >= 15 && has_response_file(&tool->arguments))
        cmdline_parse(&call->line, &tool->arguments, true);
    if (product)
        call->product = product;
    else
        call->product = cmdline_product(&call->line);
    if (pins_dates && call->line.stage != STAGE_QUERY)
        call->date_options = date_macros_for(&call->line, &call->abilities);
    if (settings_disabled()) {
        call->roots.settings.disable = true;
        call->untouched = reason_to_leave(call);
    } else if (call->line.stage != STAGE_QUERY && !examine_paths(call)) {
        return false;
    }
    if (call->roots.settings.disable)
        call->abilities = (struct abilities){0};
    find_maps(call);
    return true;
}

bool call_maps(const struct call *call, const char *path)
{
    struct span inside = span_of(text_format("%s/", path));
    return map_find(&call->macro.all, inside) || map_find(&call->debug.all, inside);
}

bool call_is_probe(const struct call *call)
{
    static const char *const places[] = {"/CMakeFiles/CMakeTmp/", "/CMakeFiles/CMakeScratch/",
                                         "/CompilerId",           "/meson-private/",
                                         "/.conf_check_",         "/.sconf_temp/"};
    const char *output = path_join(call->roots.working_directory, cmdline_product(&call->line));
    for (size_t i = 0; i < COUNT(places); i++)
        if (strstr(output, places[i]))
            return true;
    vec_each(argument, &call->line.arguments) {
        if (argument->meaning != MEANS_INPUT)
            continue;
        const char *stem = path_with_extension(path_base(argument->value), "");
        if (text_among(stem, "conftest conftest1 conftest2 conftest3"))
            return true;
        if (text_among(argument->value, "- /dev/null /dev/stdin"))
            return true;
    }
    return false;
}
