#include "wrappers/cc/plan.h"

enum { OTHER_NAMES = EFFECT_RESPELLS | EFFECT_USES_ALIASES | EFFECT_NEEDS_PARENT };

static const struct {
    const char *name;
    unsigned effects;
} methods[METHOD_COUNT] = {
    [METHOD_STEPS] = {"steps", EFFECT_NEEDS_PARENT},
    [METHOD_MOVE] = {"move", OTHER_NAMES | EFFECT_STAYS_LOCAL},
    [METHOD_ALIAS] = {"alias", OTHER_NAMES},
    [METHOD_COPY] = {"copy", OTHER_NAMES | EFFECT_STAYS_LOCAL},
    [METHOD_SORT] = {"sort", OTHER_NAMES | EFFECT_NO_LAUNCHER},
    [METHOD_SHORTEN] = {"shorten", EFFECT_NEEDS_PARENT},
    [METHOD_PAD] = {"pad", EFFECT_NEEDS_PARENT},
    [METHOD_RETRY] = {"retry", EFFECT_NEEDS_PARENT},
    [METHOD_SEED] = {"seed", EFFECT_STAYS_LOCAL},
    [METHOD_HIDE_DIRECTORY] = {"hide the directory", 0},
    [METHOD_JOIN_NAMES] = {"join the names", 0},
    [METHOD_OMIT_MAPS] = {"omit maps", 0},
    [METHOD_RELATIVE_OUTPUT] = {"relative output", EFFECT_RESPELLS | EFFECT_NEEDS_PARENT},
    [METHOD_RESTORE] = {"restore", EFFECT_RESPELLS | EFFECT_NEEDS_PARENT},
    [METHOD_PROFILE] = {"profile", EFFECT_NEEDS_PARENT},
    [METHOD_REWRITE] = {"rewrite", EFFECT_NEEDS_PARENT},
    [METHOD_CHECK] = {"check", EFFECT_NEEDS_PARENT},
};

static void choose(struct plan *plan, enum method method, const char *reason)
{
    bool does_several_things = method == METHOD_SEED || method == METHOD_RETRY || method == METHOD_PROFILE;
    if (!plan->reasons[method])
        plan->reasons[method] = reason;
    else if (does_several_things)
        plan->reasons[method] = text_format("%s; %s", plan->reasons[method], reason);
}

static void doubt(struct plan *plan, enum doubt kind, const char *reason)
{
    plan->doubts |= kind;
    choose(plan, METHOD_RETRY, reason);
}

static void record_root(struct plan *plan, const char *reason)
{
    plan->records_root = true;
    choose(plan, METHOD_JOIN_NAMES, reason);
}

static void omit_debug_maps(struct plan *plan, const char *reason)
{
    plan->omits_debug_maps = true;
    choose(plan, METHOD_OMIT_MAPS, reason);
}

static bool is_gcc_or_clang(const struct facts *facts)
{
    return facts->is_gcc || facts->is_clang;
}

static bool has_profile(const struct facts *facts)
{
    return facts->trains || facts->uses_profile;
}

/* We know all that every option reads and writes. */
static bool is_understood(const struct facts *facts)
{
    if (facts->has_unknown_option || facts->has_by_products || facts->needs_real_names)
        return false;
    return !facts->covers && !has_profile(facts);
}

static bool can_repeat(const struct facts *facts)
{
    if (facts->is_second_try || facts->has_failed)
        return false;
    return !facts->reads_stream;
}

static bool emulates_macro(const struct facts *facts)
{
    return facts->has_macros && facts->lacks_macro_flag;
}

static bool names_lambdas(const struct facts *facts)
{
    return facts->makes_code && facts->maps_macros && facts->is_clang && facts->in_cxx;
}

static const char *why_program_holds_names(const struct facts *facts)
{
    if (!facts->makes_code)
        return NULL;
    if (emulates_macro(facts))
        return "this compiler has no flag to map __FILE__";
    if (facts->in_fortran)
        return "gfortran maps neither __FILE__ nor its run-time messages";
    if (facts->sanitizes)
        return "no flag maps a sanitizer's locations";
    if (facts->is_clang && facts->uses_openmp)
        return "no flag maps clang's OpenMP locations";
    return NULL;
}

/* NULL if the flags reach every name. */
static const char *why_flags_fall_short(const struct facts *facts)
{
    if (facts->only_preprocesses && facts->maps_macros && (facts->lacks_macro_flag || facts->equals_in_root))
        return "no flag can map this __FILE__";
    if (!facts->makes_code)
        return NULL;
    /* With only the debug map on, the user has asked for the real names in the program. */
    if (why_program_holds_names(facts)) {
        if (facts->maps_macros)
            return why_program_holds_names(facts);
        return NULL;
    }
    if (facts->has_type_format && facts->maps_debug)
        return "no flag maps the names in CTF and BTF";
    if (facts->uses_lto && is_gcc_or_clang(facts))
        return "no flag maps the names in LTO bytecode";
    if (facts->is_gcc && has_profile(facts))
        return "gcc numbers static functions by their paths, and breaks ties by those numbers";
    if (facts->equals_in_root)
        return "a flag cannot name a root with '='";
    if (facts->records_switches)
        return "the command line is recorded";
    if (facts->is_clang && facts->in_assembly && facts->has_debug_info)
        return "clang's assembler does not map every name";
    return NULL;
}

static const char *obstacle_to_respelling(const struct facts *facts)
{
    if (facts->probe_failed)
        return "the compiler failed on a small test file";
    if (facts->covers)
        return "a coverage report needs the real names";
    if (facts->needs_real_names)
        return "an option needs the sources' real names";
    if (facts->writes_stream)
        return "an output is a pipe or a device";
    if (facts->has_failed)
        return "the source compiles only under its real name";
    if (facts->has_foreign_counts && facts->is_second_try)
        return "its profile was trained under the real names";
    if (!facts->sees_aliases)
        return "the compiler cannot reach /proc/self/fd";
    return NULL;
}

/* Exact names are possible where the mapped name of a file is a real one. */
static bool choose_exact_names(struct plan *plan, const char *reason)
{
    const struct facts *facts = &plan->facts;
    if (!emulates_macro(facts) || !facts->makes_code || !facts->can_move || !is_understood(facts))
        return false;
    if (facts->source_names_root || facts->has_tables || facts->has_type_format)
        return false;
    if (facts->can_stay) {
        choose(plan, METHOD_MOVE, reason);
        return true;
    }
    if (!can_repeat(facts) || facts->links || facts->many_sources || facts->splits_dwarf)
        return false;
    choose(plan, METHOD_MOVE, reason);
    plan->leaves_directory = true;
    doubt(plan, DOUBT_DIRECTORY, "inline assembly may look for files in the working directory");
    return true;
}

static void choose_optional_aliases(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (!facts->makes_code || !facts->maps_macros)
        return;
    if (facts->source_names_root && facts->is_clang && facts->has_debug_info)
        choose(plan, METHOD_COPY, "clang records a checksum of a source that names a root");
    if (facts->mapped_input && facts->behind_ccache && !facts->links && is_understood(facts))
        choose(plan, METHOD_ALIAS, "ccache then sees the same names in every checkout");
    if (!names_lambdas(facts) || !(facts->mapped_input || facts->source_names_root))
        return;
    /* Where a second run is harmless, most compiles get by with the flags alone. */
    const char *reason = "clang names a lambda by its place, past every map";
    bool may_look_first = can_repeat(facts) && is_understood(facts) && !facts->links && !facts->many_sources;
    if (may_look_first && !plan_implies(plan, EFFECT_USES_ALIASES)) {
        doubt(plan, DOUBT_LAMBDAS, reason);
        return;
    }
    choose(plan, METHOD_ALIAS, reason);
    if (facts->source_names_root)
        choose(plan, METHOD_COPY, "an #include or a #line names a root");
}

static void choose_names(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    const char *reason = why_flags_fall_short(facts), *obstacle = obstacle_to_respelling(facts);
    bool sorts = facts->makes_code && facts->has_tables && !facts->is_second_try && !facts->has_failed;
    plan->names_reach_program = why_program_holds_names(facts) || names_lambdas(facts);
    if (obstacle) {
        if (sorts || facts->has_failed || (facts->mapped_input && (reason || names_lambdas(facts))))
            plan->obstacle = obstacle;
        return;
    }
    if (sorts && facts->reads_stream) {
        plan->obstacle = "a source is a pipe";
    } else if (sorts) {
        choose(plan, METHOD_SORT, "compile a copy whose tables are sorted");
        doubt(plan, DOUBT_SORTING, "only the source itself gives errors with the right lines");
    }
    if (!reason) {
        choose_optional_aliases(plan);
        return;
    }
    if (facts->source_names_root)
        choose(plan, METHOD_COPY, "an #include or a #line names a root");
    if (facts->mapped_input && choose_exact_names(plan, reason))
        return;
    if (facts->mapped_input || facts->has_type_format || facts->records_switches)
        choose(plan, METHOD_ALIAS, reason);
}

static const char *why_length_must_stay(const struct facts *facts)
{
    if (emulates_macro(facts) || facts->fortran_uses_file)
        return "the program may know the length of __FILE__";
    if (facts->has_macros && facts->lacks_builtin_map)
        return "the program may know the length of __builtin_FILE()";
    if (facts->links)
        return "the linker shares the tails of strings";
    return NULL;
}

static void choose_edits(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    bool has_aliases = plan_implies(plan, EFFECT_USES_ALIASES);
    if (has_aliases && facts->only_preprocesses)
        choose(plan, METHOD_SHORTEN, "map __FILE__ in the preprocessor's output");
    else if (has_aliases && why_length_must_stay(facts))
        choose(plan, METHOD_PAD, why_length_must_stay(facts));
    else if (has_aliases)
        choose(plan, METHOD_SHORTEN, "put the mapped name in place of each alias that the compiler stored");
    if (facts->covers && facts->makes_code && facts->maps_macros)
        choose(plan, METHOD_RESTORE, "gcov must find a generated source's grammar from here");
    plan->pads_bytecode = facts->links && facts->links_lto && facts->maps_macros;
    if (plan->pads_bytecode)
        choose(plan, METHOD_PAD, "bytecode may bring aliases into the program");
    if (facts->records_command && !facts->writes_stream)
        choose(plan, METHOD_RESTORE, "-MJ must record the caller's command");
    if (!facts->lists_stack_usage || !facts->is_gcc)
        return;
    if (facts->maps_debug)
        choose(plan, METHOD_RESTORE, "recent gcc lists the stack usage under the debug names");
}

/* No look at the command line shows that a header has `#include __FILE__`, so only the compile can tell. */
static void choose_second_chance(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (facts->reads_stream || facts->writes_stream || facts->has_failed || facts->probe_failed)
        return;
    if (facts->is_tcc && plan_implies(plan, EFFECT_USES_ALIASES))
        doubt(plan, DOUBT_FAILURE, "tcc's #pragma once takes two names of a header for two headers");
    if (!facts->has_macros || !facts->maps_macros)
        return;
    if (facts->mapped_input && !facts->may_fail)
        doubt(plan, DOUBT_FAILURE, "if the compile fails, a source may need its real __FILE__");
}

static const char *why_directory_must_hide(const struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (facts->links_hidden_lto)
        return "LTO bytecode holds it";
    if (facts->makes_code && facts->uses_lto && is_gcc_or_clang(facts))
        return "LTO bytecode holds it";
    if (facts->equals_in_root && (facts->makes_code || facts->links))
        return "a flag cannot name a root with '='";
    if (plan_has(plan, METHOD_MOVE) || plan->omits_roots)
        return "the compiler must not record where it runs";
    if (facts->makes_code && facts->has_type_format)
        return "CTF and BTF hold it";
    if (facts->makes_code && facts->is_clang && facts->in_assembly && facts->has_debug_info)
        return "clang's assembler does not map it";
    return NULL;
}

/* Tools join a debug name to the recorded directory, and the result should be a file when seen from the root.
 */
static void choose_start_of_names(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    bool is_hidden = plan_has(plan, METHOD_HIDE_DIRECTORY) || facts->takes_directory_name;
    /* gcc's assembler would apply a map for a relative directory once more, to names that are already mapped.
     */
    bool maps_relative = facts->takes_directory_name && !facts->relative_source;
    bool all_from_root = (!facts->relative_input || maps_relative) && !facts->splits_dwarf;
    if (plan->leaves_directory || (facts->has_type_format && plan_has(plan, METHOD_ALIAS))) {
        record_root(plan, "every debug name starts at the root, so that is the recorded directory");
        return;
    }
    if (!facts->names_start_above || facts->lacks_debug_flag || facts->nested_maps)
        return;
    if (facts->in_source_tree && !(all_from_root && is_hidden)) {
        if (facts->makes_code)
            choose(plan, METHOD_JOIN_NAMES, "some debug names start from the working directory, so all must");
    } else if ((is_hidden || facts->in_a_root) && (all_from_root || facts->mapped_source)) {
        record_root(plan, "the sources' debug names start at the root, so that is the recorded directory");
    }
}

static void choose_directory(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    bool has_names = facts->makes_code && (facts->has_debug_info || facts->maps_coverage);
    /* A training program gets the directory, to write its counts into. Modules are found through it. */
    bool may_hide = facts->sees_aliases && !facts->covers && !facts->trains;
    if (facts->is_clang && facts->needs_real_names)
        may_hide = false;
    if (may_hide)
        choose(plan, METHOD_HIDE_DIRECTORY, why_directory_must_hide(plan));
    if (may_hide && has_names && is_understood(facts) && !facts->lacks_debug_flag &&
        (facts->in_a_root || facts->names_start_above))
        choose(plan, METHOD_HIDE_DIRECTORY, "a map for its own name would match its neighbours too");
    if (has_names || facts->links_hidden_lto)
        choose_start_of_names(plan);
}

static void choose_command_line(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    bool respells = plan_implies(plan, EFFECT_USES_ALIASES),
         numbers_by_name = facts->is_gcc && has_profile(facts);
    if (!facts->makes_code)
        return;
    plan->adds_seed = facts->uses_lto && facts->is_gcc && !facts->has_seed;
    plan->fixes_addresses = facts->has_type_format && facts->is_gcc;
    plan->omits_roots = facts->records_switches && respells && !facts->trains && !numbers_by_name;
    if (plan->adds_seed)
        choose(plan, METHOD_SEED, "derive -frandom-seed from the mapped names");
    if (plan->fixes_addresses)
        choose(plan, METHOD_SEED, "gcc orders CTF and BTF by addresses in its own memory");
    if (plan->omits_roots)
        choose(plan, METHOD_OMIT_MAPS, "the command line is recorded");
    if (!facts->absolute_output || facts->covers || plan->omits_roots)
        return;
    if (facts->splits_dwarf && facts->maps_debug && !has_profile(facts))
        choose(plan, METHOD_RELATIVE_OUTPUT, "no flag maps the name of the .dwo file");
    if (!numbers_by_name || facts->names_profile)
        return;
    if (!(facts->has_foreign_counts && facts->is_second_try))
        choose(plan, METHOD_RELATIVE_OUTPUT, "gcc numbers static functions by the output's name");
}

static void choose_profiles(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (!is_gcc_or_clang(facts))
        return;
    if (facts->uses_profile && facts->has_recording)
        choose(plan, METHOD_PROFILE, "take the profile from RBCC_PROFILE");
    else if (facts->makes_code && facts->trains && !facts->uses_profile && !facts->is_probe)
        choose(plan, METHOD_PROFILE, "note the sources, for 'rbpath profile record'");
    if (!facts->is_gcc || !facts->uses_profile || !facts->names_profile || facts->trains)
        return;
    plan->links_profile = facts->has_debug_info || facts->uses_lto || facts->has_recording;
    if (plan->links_profile)
        choose(plan, METHOD_PROFILE, "gcc would record the profile's path, so it finds it beside the object");
}

static const char *why_rewrite(const struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (facts->links && facts->postlink_on)
        return "other objects may bring a root into the debug data";
    if (!facts->makes_code || !facts->maps_debug)
        return NULL;
    if (facts->lacks_debug_flag)
        return "this compiler has no flag to map debug information";
    if (plan->omits_debug_maps)
        return "the compiler was not given the debug maps";
    if (facts->in_assembly)
        return "assemblers do not map every name";
    if (facts->in_fortran && facts->has_debug_info)
        return "gfortran records its module directory";
    if (facts->option_names_root)
        return "gcc records its options, and one of them names a root";
    if (facts->records_switches || facts->splits_dwarf || facts->equals_in_root)
        return "a recorded command line, a .dwo file or a '=' can get past the debug maps";
    return NULL;
}

static void choose_rewriting(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (facts->reports_remarks && facts->mapped_input)
        omit_debug_maps(plan, "clang finds the line of a remark by the source's debug name");
    if (!facts->makes_elf || facts->writes_stream || facts->probe_failed)
        return;
    if (facts->makes_code && facts->has_debug_info && !facts->lacks_debug_flag && !facts->uses_lto) {
        if (facts->reads_source_lines && plan_has(plan, METHOD_ALIAS))
            omit_debug_maps(plan, "clang opens each source by its debug name, for BTF's lines");
        if (facts->nested_maps)
            omit_debug_maps(plan, "of two maps, this compiler would apply the shorter");
    }
    choose(plan, METHOD_REWRITE, why_rewrite(plan));
}

static void choose_check(struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (facts->covers || !(facts->makes_code || facts->links))
        return;
    bool escapes_maps = facts->option_names_root || plan->omits_debug_maps;
    if (facts->probe_failed || plan->obstacle || (escapes_maps && (!facts->makes_elf || facts->uses_lto)))
        choose(plan, METHOD_CHECK, "warn if the output keeps a root");
    if (facts->maps_macros && why_program_holds_names(facts))
        choose(plan, METHOD_CHECK, "a header may be reached by a full name that is not on the command line");
    if (facts->is_strict)
        choose(plan, METHOD_CHECK, "RBCC_STRICT is set");
}

/* A call is split only where the parts do what the whole does. By-products are named after the whole. */
static const char *why_split(const struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    if (!facts->makes_code || facts->has_by_products || facts->needs_real_names || facts->splits_dwarf)
        return NULL;
    bool pads = plan_has(plan, METHOD_PAD) && plan_has(plan, METHOD_ALIAS) && plan->names_reach_program;
    bool for_exact_names = pads && is_understood(facts) && facts->mapped_input;
    if (!facts->links) {
        bool differs = plan->adds_seed || (for_exact_names && emulates_macro(facts));
        if (!facts->many_sources || facts->has_linker_words || !is_gcc_or_clang(facts))
            return NULL;
        if (differs)
            return "each source needs options of its own";
        return NULL;
    }
    if (facts->has_dependency_file && (facts->many_sources || !facts->names_output))
        return NULL;
    if (facts->in_assembly && is_gcc_or_clang(facts))
        return "assemble first, or the linker records a temporary name";
    if (facts->has_dependency_file || facts->records_switches || facts->uses_lto)
        return NULL;
    if (for_exact_names && why_program_holds_names(facts))
        return "compile first, so that names need no padding";
    return NULL;
}

struct plan plan_make(const struct facts *facts)
{
    struct plan plan = {.facts = *facts};
    choose_names(&plan);
    choose_edits(&plan);
    choose_second_chance(&plan);
    choose_command_line(&plan);
    choose_directory(&plan);
    choose_profiles(&plan);
    choose_rewriting(&plan);
    choose_check(&plan);
    /* Each step has a plan of its own. */
    const char *split = why_split(&plan);
    if (split && !facts->has_failed)
        return (struct plan){.facts = *facts, .reasons[METHOD_STEPS] = split};
    return plan;
}

struct plan plan_second(const struct plan *first)
{
    struct facts facts = first->facts;
    facts.is_second_try = true;
    return plan_make(&facts);
}

struct plan plan_after_failure(const struct plan *failed)
{
    struct facts facts = failed->facts;
    facts.has_failed = facts.is_second_try = true;
    return plan_make(&facts);
}

bool plan_implies(const struct plan *plan, enum effect effect)
{
    for (enum method method = 0; method < METHOD_COUNT; method++)
        if (plan_has(plan, method) && methods[method].effects & effect)
            return true;
    return false;
}

strings plan_describe(const struct plan *plan)
{
    const struct facts *facts = &plan->facts;
    bool takes_flags = !facts->probe_failed && !facts->lacks_debug_flag && !plan_has(plan, METHOD_STEPS);
    strings lines = {0};
    if (takes_flags && (facts->maps_macros || facts->maps_debug))
        vec_push(&lines, "flags: pass each map to the compiler");
    for (enum method method = 0; method < METHOD_COUNT; method++)
        if (plan_has(plan, method))
            vec_push(&lines, text_format("%s: %s", methods[method].name, plan->reasons[method]));
    if (plan->obstacle)
        vec_push(&lines, text_format("flags only: %s", plan->obstacle));
    return lines;
}
