#include "wrappers/plan.h"

#include "wrappers/flags.h"

/* clang warns about a flag that no step uses, which fails configure probes. */
static bool uses_debug_map(const struct call *call)
{
    const struct cmdline *line = &call->line;
    if (!call_can(call, CAN_MAP_DEBUG) || line->stage < STAGE_COMPILE)
        return false;
    if (!call_can(call, IS_CLANG))
        return true;
    /* clang's notes for gcov take their names from the debug information. */
    if (line->traits & TRAIT_COVERAGE)
        return false;
    if (line->traits & TRAIT_EXTERNAL_ASSEMBLER && line->languages == LANGUAGE_ASSEMBLY)
        return call->abilities.version >= 10;
    return line->source_count || line->stage == STAGE_LINK;
}

static void add_maps(const struct call *call, strings *flags)
{
    map debug = flags_prefixes(call, MAP_DEBUG), macro = flags_prefixes(call, MAP_MACRO);
    /* gfortran warns about the macro flag, but not about the one that implies it. */
    bool with_fortran = call->line.languages & LANGUAGE_FORTRAN;
    if (call_can(call, CAN_MAP_MACROS) && call->line.languages & LANGUAGES_WITH_MACROS)
        flags_add(call, with_fortran ? MAP_BOTH : MAP_MACRO, &macro, flags);
    if (uses_debug_map(call))
        flags_add(call, MAP_DEBUG, &debug, flags);
}

static void map_defines(const struct call *call, struct cmdline *line)
{
    const strings *globs = &call->roots.settings.defines;
    if (!globs->count)
        return;
    map rules = {0}, own = flags_own_maps(call, MAP_MACRO);
    map_append(&rules, &call->roots.rules);
    map_append(&rules, &own);
    vec_each(argument, &line->arguments) {
        const char *value = argument->value;
        if (argument->meaning == MEANS_DEFINE &&
            settings_match(globs, text_copy(value, strcspn(value, "=("))) && map_text(&rules, value) != value)
            argument->replacement = map_text(&rules, value);
    }
}

bool plan_make(struct plan *plan, const struct call *call)
{
    *plan = (struct plan){0};
    if (call->untouched) {
        plan->command = tool_command(&call->tool, &call->tool.arguments);
        vec_push(&plan->notes, text_format("untouched: %s", call->untouched));
        return true;
    }
    strings arguments = {0};
    struct cmdline line = cmdline_copy(&call->line);
    add_maps(call, &arguments);
    map_defines(call, &line);
    if (!call_can(call, CAN_MAP_MACROS) && line.languages & LANGUAGES_WITH_MACROS)
        vec_push(&plan->notes, "this compiler cannot map __FILE__");
    if (!cmdline_write(&line, &arguments))
        return false;
    const struct settings *settings = &call->roots.settings;
    if (line.stage == STAGE_LINK && settings->postlink && settings->kinds & MAP_DEBUG) {
        map own = flags_own_maps(call, MAP_DEBUG);
        map_append(&plan->rules, &call->roots.rules);
        map_append(&plan->rules, &own);
        vec_push(&plan->cleaned, line.output ? line.output : "a.out");
    }
    plan->command = tool_command(&call->tool, &arguments);
    return true;
}
