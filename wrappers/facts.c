#include "wrappers/facts.h"

#include "common/file.h"
#include "common/path.h"
#include "formats/elf.h"
#include "wrappers/flags.h"
#include "wrappers/launchers.h"
#include "wrappers/profiled.h"
#include "wrappers/spelling.h"
#include "wrappers/witness.h"

static const struct {
    unsigned traits, languages;
    facts fact;
} implied[] = {
    {TRAIT_SANITIZER, 0, SANITIZES},
    {TRAIT_OPENMP, 0, USES_OPENMP},
    {TRAIT_LTO, 0, USES_LTO},
    {TRAIT_SEED, 0, HAS_SEED},
    {TRAIT_DEBUG, 0, HAS_DEBUG_INFO},
    {TRAIT_SPLIT_DWARF, 0, SPLITS_DWARF},
    {TRAIT_COVERAGE, 0, COVERS},
    {TRAIT_PROFILE_GENERATE, 0, TRAINS},
    {TRAIT_PROFILE_USE, 0, USES_PROFILE},
    {TRAIT_PROFILE_PATH, 0, NAMES_PROFILE},
    {TRAIT_SHOWS_NAMES, 0, SHOWS_NAMES},
    {0, LANGUAGES_WITH_MACROS, HAS_MACROS},
    {0, LANGUAGE_CXX, IN_CXX},
    {0, LANGUAGE_FORTRAN, IN_FORTRAN},
    {0, LANGUAGE_ASSEMBLY | LANGUAGE_ASSEMBLY_WITH_MACROS, IN_ASSEMBLY},
};

static facts when(bool condition, facts fact)
{
    return condition ? fact : 0;
}

static facts facts_of_work(const struct cmdline *line)
{
    bool kept = !line->output || !text_equal(line->output, "/dev/null");
    bool compiles =
        line->stage >= STAGE_COMPILE && line->source_count && !(line->languages & LANGUAGE_HEADER);
    facts found = when(kept && compiles, MAKES_CODE) |
                  when(kept && line->stage == STAGE_LINK, LINKS | MAKES_ELF) |
                  when(kept && compiles && line->stage == STAGE_ASSEMBLE, MAKES_ELF) |
                  when(kept && line->stage == STAGE_PREPROCESS, ONLY_PREPROCESSES) |
                  when(line->source_count > 1, MANY_SOURCES) |
                  when(line->output && line->output[0] == '/', ABSOLUTE_OUTPUT) |
                  when(getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES"), SHOWS_NAMES);
    for (size_t i = 0; i < COUNT(implied); i++)
        found |=
            when(line->traits & implied[i].traits || line->languages & implied[i].languages, implied[i].fact);
    return found;
}

static bool maps_disagree(const map *prefixes)
{
    vec_each(outer, prefixes)
        vec_each(inner, prefixes) {
            const char *rest = text_after(inner->from, outer->from);
            if (rest && !text_equal(inner->to, text_format("%s%s", outer->to, rest)))
                return true;
        }
    return false;
}

static facts facts_of_paths(const struct call *call)
{
    facts found =
        when(call->maps[MAP_MACRO].all.count, MAPS_MACROS) |
        when(call->maps[MAP_DEBUG].all.count, MAPS_DEBUG) |
        when(!call_can(call, CAN_NEST_MAPS) && maps_disagree(&call->maps[MAP_DEBUG].all), NESTED_MAPS);
    vec_each(rule, &call->roots.rules)
        found |= when(strchr(rule->from, '='), EQUALS_IN_ROOT);
    vec_each(argument, &call->line.arguments)
        if (names_an_input(argument) && !(found & MAPPED_INPUT && !is_source(argument)) &&
            flags_change(call, argument->value))
            found |= MAPPED_INPUT | when(is_source(argument), MAPPED_SOURCE);
    return found;
}

/* gcc leaves paths and maps out of what it records, but before version 11 not everywhere. */
static bool records_paths(const struct call *call)
{
    unsigned traits = call->line.traits, version = call->abilities.version;
    if (call_can(call, IS_GCC))
        return (traits & TRAIT_RECORDED_IN_SECTION && version < 11) || (traits & TRAIT_LTO && version < 9);
    return traits & (TRAIT_RECORDED_IN_SECTION | TRAIT_RECORDED_IN_DWARF);
}

/* The first object speaks for all. Our seed tells that it is ours. */
static bool links_hidden_lto(const struct cmdline *line)
{
    bool hidden = line->traits & TRAIT_LTO;
    vec_each(argument, &line->arguments) {
        struct span bytes;
        struct elf elf;
        if (argument->meaning != MEANS_INPUT || !text_ends(argument->value, ".o"))
            continue;
        if (!witness_can_see(argument->value) || !file_map(argument->value, &bytes))
            break;
        const struct section *options =
            elf_is(bytes) && elf_open(&elf, bytes) ? elf_find(&elf, ".gnu.lto_.opts") : NULL;
        hidden = options ? span_find(options->stored, "-frandom-seed=") != NULL : hidden;
        file_unmap(bytes);
        break;
    }
    return hidden;
}

facts facts_of(const struct call *call)
{
    const struct settings *settings = &call->roots.settings;
    facts found = facts_of_work(&call->line) | facts_of_paths(call) | when(call_can(call, IS_GCC), BY_GCC) |
                  when(call_can(call, IS_CLANG), BY_CLANG) |
                  when(launchers_cache(&call->tool) && !launchers_rebase(call), BEHIND_CCACHE) |
                  when(call->abilities.known && !call_can(call, CAN_MAP_MACROS), NO_MACRO_FLAG) |
                  when(!call_can(call, CAN_MAP_DEBUG), NO_DEBUG_FLAG) |
                  when(settings->postlink && settings->kinds & MAP_DEBUG, POSTLINK_ON) |
                  when(records_paths(call), RECORDS_SWITCHES) | when(call->with_tables.count, HAS_TABLES) |
                  when(settings->profile, HAS_RECORDING);
    found |= when(found & LINKS && found & BY_GCC && links_hidden_lto(&call->line), LINKS_HIDDEN_LTO);
    found |= when(found & (TRAINS | USES_PROFILE) && profiled_is_probe(call), IS_PROBE);
    /* This one asks the disk, so an ordinary compile does without it. */
    bool may_matter = found & (NO_MACRO_FLAG | SANITIZES | USES_OPENMP | USES_LTO | IN_FORTRAN);
    return found | when(may_matter && found & MAPPED_SOURCE && spelling_movable_root(call), MOVABLE);
}
