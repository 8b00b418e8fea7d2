#include "wrappers/attempt.h"

#include "common/file.h"
#include "common/path.h"
#include "wrappers/flags.h"
#include "wrappers/launchers.h"
#include "wrappers/steadying.h"

static void map_defines(struct attempt *attempt)
{
    const struct call *call = attempt->call;
    const strings *globs = &call->roots.settings.defines;
    if (!globs->count || call->is_unmapped)
        return;
    map rules = {0};
    map_append(&rules, &call->roots.rules);
    map_append(&rules, &call->maps[MAP_MACRO].own);
    vec_each(argument, &attempt->line.arguments) {
        const char *value = argument->value;
        if (argument->meaning == MEANS_DEFINE &&
            settings_match(globs, text_copy(value, strcspn(value, "=("))) && map_text(&rules, value) != value)
            argument->replacement = map_text(&rules, value);
    }
}

void attempt_drop(struct attempt *attempt, enum meaning meaning)
{
    vec_each(argument, &attempt->line.arguments)
        argument->dropped |= argument->meaning == meaning;
}

/* The caller's maps are dropped where the compiler would reject or misread them. Their debug half comes back
 * as ours do. */
static bool takes_over_own_maps(const struct attempt *attempt)
{
    const struct call *call = attempt->call;
    return (call->abilities.known && !call_can(call, CAN_MAP_MACROS) &&
            !(call->line.languages & LANGUAGE_FORTRAN && call->abilities.version >= 8)) ||
           attempt->set & (DO_OMIT_DEBUG_MAPS | DO_OMIT_ROOTS | EQUALS_IN_ROOT);
}

void attempt_set_output(struct attempt *attempt, const char *path)
{
    struct argument *output = cmdline_last(&attempt->line, MEANS_OUTPUT);
    if (output) {
        output->replacement = path;
    } else if (attempt->after.count >= 2 && text_equal(attempt->after.at[0], "-o")) {
        attempt->after.at[1] = path;
    } else {
        strings rest = attempt->after;
        attempt->after = strings_split("-o", " ");
        vec_push(&attempt->after, path);
        strings_append(&attempt->after, &rest);
    }
}

static void respell_inputs(struct attempt *attempt)
{
    const struct call *call = attempt->call;
    bool system_alias = false;
    vec_each(argument, &attempt->line.arguments) {
        if (!names_an_input(argument) || text_equal(argument->value, "-"))
            continue;
        /* The compiler puts ./ before a relative -include. */
        bool is_file = argument->meaning == MEANS_INCLUDE_FILE,
             dotted = is_file && attempt->spelling.root && argument->value[0] != '/';
        argument->replacement =
            spelling_of(&attempt->spelling, call,
                        dotted ? text_format("./%s", argument->value) : argument->value, !is_file);
        system_alias |= argument->replacement &&
                        (text_after(argument->text, "-isystem") || text_after(argument->text, "-idirafter"));
    }
    /* gcc would replace an alias by the real path, if that is shorter. */
    if (system_alias && attempt->set & BY_GCC && attempt->set & (NEEDS_NAMES | STORES_NAMES))
        vec_push(&attempt->after, "-fno-canonical-system-headers");
}

static void respell_outputs(struct attempt *attempt, bool leaves)
{
    const struct call *call = attempt->call;
    const char *output = cmdline_product(&call->line),
               *name = text_equal(output, "-") ? NULL : spelling_of(&attempt->spelling, call, output, false);
    if (name)
        attempt_set_output(attempt, name);
    vec_each(argument, &attempt->line.arguments)
        if ((argument->meaning == MEANS_DEPENDENCY_FILE || argument->meaning == MEANS_MODULE_DIRECTORY) &&
            !text_equal(argument->value, "-"))
            argument->replacement = spelling_of(&attempt->spelling, call, argument->value, false);
    /* gfortran reads and writes modules in its working directory. */
    const char *here =
        leaves && attempt->set & IN_FORTRAN ? spelling_of(&attempt->spelling, call, ".", false) : NULL;
    if (here)
        vec_push(&attempt->before,
                 text_format("%s%s", cmdline_last(&call->line, MEANS_MODULE_DIRECTORY) ? "-I" : "-J", here));
}

static void make_output_relative(struct attempt *attempt)
{
    const struct call *call = attempt->call;
    const char *output = call->line.output,
               *directory = output && output[0] == '/' ? path_physical(path_directory(output)) : NULL;
    const char *here = directory ? path_physical(".") : NULL;
    const struct rule *rule = here ? map_find(&call->roots.rules, span_of(here)) : NULL;
    if (rule && rule == map_find(&call->roots.rules, span_of(directory)))
        attempt_set_output(attempt, path_relative(path_join(directory, path_base(output)), here));
}

static void drop_profile_paths(struct attempt *attempt)
{
    bool implied_use = false;
    vec_each(argument, &attempt->line.arguments)
        implied_use |= text_after(argument->text, "-fprofile-use=") != NULL;
    attempt_drop(attempt, MEANS_PROFILE);
    if (implied_use)
        vec_push(&attempt->before, "-fprofile-use");
}

void attempt_start(struct attempt *attempt, const struct call *call, facts set)
{
    *attempt = (struct attempt){call, set, cmdline_copy(&call->line),
                                .spelling.root = set & DO_MOVE ? spelling_movable_root(call) : NULL};
    if (takes_over_own_maps(attempt))
        vec_each(argument, &attempt->line.arguments)
            argument->dropped = flags_kinds_of(argument);
    if (call->untouched)
        return;
    map_defines(attempt);
    if (!(set & IS_PROBE))
        steadying_add(call, &attempt->before);
    if (set & DO_DROP_PROFILE_PATHS)
        drop_profile_paths(attempt);
    if (set & DO_SEED) {
        const char *name = path_normal(path_join(call->roots.working_directory, call->product));
        vec_push(&attempt->before, text_format("-frandom-seed=%s", map_find(&call->roots.rules, span_of(name))
                                                                       ? map_path(&call->roots.rules, name)
                                                                       : path_base(name)));
    }
    if (set & DO_ALIAS)
        respell_inputs(attempt);
    bool leaves = attempt->spelling.root && !path_same_file(attempt->spelling.root, ".");
    if (leaves || (set & DO_OMIT_ROOTS && set & DO_ALIAS))
        respell_outputs(attempt, leaves);
    else if (set & DO_RELATIVE_OUTPUT || (set & DO_MOVE && set & SPLITS_DWARF))
        make_output_relative(attempt);
}

struct attempt attempt_copy(const struct attempt *attempt)
{
    struct attempt copy = *attempt;
    copy.line = cmdline_copy(&attempt->line);
    copy.after = (strings){0};
    strings_append(&copy.after, &attempt->after);
    return copy;
}

void attempt_silence(struct attempt *attempt)
{
    attempt_drop(attempt, MEANS_DEPENDENCY_FILE);
    attempt_drop(attempt, MEANS_DEPENDENCY_OPTION);
    vec_push(&attempt->after, "-w");
}

bool attempt_substitute(struct attempt *attempt, size_t source, const char *place, const char *name,
                        struct span text)
{
    struct argument *argument = &attempt->line.arguments.at[source];
    /* Deep enough that an #include of ../x.h finds nothing that others could have put there. */
    const char *directory = path_join(place, "1/2/3/4/5/6/7/8");
    const char *alias =
        file_make_directories(directory) && file_write(path_join(directory, name), text)
            ? spelling_open(&attempt->spelling, directory, spelling_directory_of(argument->value))
            : NULL;
    argument->replacement = alias ? text_format("%s%s", alias, name) : NULL;
    attempt->reads_scratch = true;
    return alias;
}

/* clang warns about a flag that no step uses, which fails configure probes. */
static bool uses_debug_map(const struct attempt *attempt)
{
    const struct call *call = attempt->call;
    const struct cmdline *line = &call->line;
    if (!call_can(call, CAN_MAP_DEBUG) || line->stage < STAGE_COMPILE || attempt->set & DO_OMIT_DEBUG_MAPS)
        return false;
    if (!call_can(call, IS_CLANG))
        return true;
    if (line->traits & TRAIT_COVERAGE)
        return false;
    if (line->traits & TRAIT_EXTERNAL_ASSEMBLER && line->languages == LANGUAGE_ASSEMBLY)
        return call->abilities.version >= 10;
    return line->source_count || line->stage == STAGE_LINK;
}

static void add_maps(const struct attempt *attempt, unsigned kind, unsigned flag, strings *before,
                     strings *after)
{
    const struct call *call = attempt->call;
    const struct prefixes *maps = &call->maps[kind];
    map wanted = {0}, aliased = spelling_prefixes(&attempt->spelling, &maps->all);
    vec_each(prefix, takes_over_own_maps(attempt) ? &maps->all : &maps->ours) {
        /* gcc hands its debug maps to the assembler, which splits them at the first `=`. */
        bool garbled = flag & MAP_DEBUG && strchr(prefix->from, '=');
        if (!garbled && !(attempt->set & DO_OMIT_ROOTS && prefix->from[0] == '/'))
            vec_push(&wanted, *prefix);
    }
    if (kind == MAP_DEBUG && attempt->set & DO_HIDE_DIRECTORY)
        vec_push(&aliased, (struct rule){SPELLING_HERE, map_path(&maps->all, call->roots.working_directory),
                                         .plain_prefix = true});
    flags_add(call, flag, &wanted, before);
    flags_add(call, flag, &aliased, after);
}

static enum reach reach_of(const struct attempt *attempt)
{
    if (attempt->reads_scratch)
        return REACH_NONE;
    /* distcc does not bring a .dwo file back. */
    if (attempt->set & (DO_MOVE | DO_HIDE_DIRECTORY | SPLITS_DWARF))
        return REACH_LOCAL;
    return attempt->spelling.aliases.count ? REACH_PREPROCESSED : REACH_ANY;
}

bool attempt_command(const struct attempt *attempt, struct command *command)
{
    const struct call *call = attempt->call;
    strings words = {0}, after = {0};
    /* gfortran warns about the macro flag, but not about the one that implies it. */
    if (call_can(call, CAN_MAP_MACROS) && call->line.languages & LANGUAGES_WITH_MACROS &&
        !(attempt->set & DO_FILTER))
        add_maps(attempt, MAP_MACRO, call->line.languages & LANGUAGE_FORTRAN ? MAP_BOTH : MAP_MACRO, &words,
                 &after);
    if (uses_debug_map(attempt))
        add_maps(attempt, MAP_DEBUG, MAP_DEBUG, &words, &after);
    strings_append(&words, &attempt->before);
    if (!cmdline_write(&attempt->line, &words))
        return false;
    strings_append(&words, &after);
    strings_append(&words, &attempt->after);

    *command = launchers_command(call, &words, reach_of(attempt));
    command->directory = attempt->spelling.root;
    strings_append(&command->environment, &attempt->environment);
    if (attempt->set & DO_HIDE_DIRECTORY)
        vec_push(&command->environment, "PWD=" SPELLING_HERE);
    return true;
}
