#include "wrappers/cc/facts.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "formats/elf/elf.h"
#include "wrappers/cc/launchers.h"
#include "wrappers/cc/names/move.h"
#include "wrappers/cc/names/source_copy.h"
#include "wrappers/cc/pgo/foreign.h"
#include "wrappers/output/watch.h"

static void learn_compiler(const struct call *call, struct facts *facts)
{
    facts->is_gcc = call_can(call, IS_GCC);
    facts->is_clang = call_can(call, IS_CLANG);
    facts->is_tcc = call_can(call, IS_TCC);
    facts->probe_failed = !call->abilities.known;
    facts->lacks_macro_flag = call->abilities.known && !call_can(call, CAN_MAP_MACROS);
    facts->lacks_debug_flag = !call_can(call, CAN_MAP_DEBUG);
    facts->lacks_builtin_map = !call_can(call, CAN_MAP_BUILTIN);
    facts->sees_aliases = call_can(call, CAN_SEE_ALIASES);
    facts->behind_ccache = launchers_cache(&call->tool) && !launchers_rebase(call);
}

static bool is_stream(const char *path)
{
    if (text_equal(path, "/dev/null") || !path_exists(path))
        return false;
    return !watch_can_see(path);
}

static void learn_streams(const struct cmdline *line, struct facts *facts)
{
    const char *product = cmdline_product(line);
    bool prints = cmdline_is_stdout(product);
    if (prints)
        facts->writes_stream = facts->links;
    else
        facts->writes_stream = is_stream(product);
    vec_each(argument, &line->arguments) {
        const char *path = argument->value;
        if (is_source(argument) || argument->meaning == MEANS_INCLUDE_FILE)
            facts->reads_stream |= text_equal(path, "-") || is_stream(path);
        else if (argument->meaning != MEANS_DEPENDENCY_FILE && argument->meaning != MEANS_COMMAND_RECORD)
            continue;
        else if (cmdline_is_stdout(path))
            facts->writes_stream |= prints;
        else
            facts->writes_stream |= is_stream(path) && !text_equal(path, "/dev/stderr");
    }
}

static void learn_work(const struct call *call, struct facts *facts)
{
    const struct cmdline *line = &call->line;
    unsigned languages = line->languages;
    bool kept = !line->output || !text_equal(line->output, "/dev/null");
    facts->makes_code = kept && line->stage >= STAGE_COMPILE && languages & ~(unsigned)LANGUAGE_HEADER;
    facts->links = kept && line->stage == STAGE_LINK;
    facts->makes_elf = facts->links || (facts->makes_code && line->stage == STAGE_ASSEMBLE);
    facts->only_preprocesses = kept && line->stage == STAGE_PREPROCESS;
    facts->many_sources = line->source_count > 1;
    facts->has_macros = languages & LANGUAGES_WITH_MACROS;
    facts->in_cxx = languages & LANGUAGE_CXX || (languages & LANGUAGE_C && call->tool.role->kind == KIND_CXX);
    facts->in_fortran = languages & LANGUAGE_FORTRAN;
    facts->in_assembly = languages & (LANGUAGE_ASSEMBLY | LANGUAGE_ASSEMBLY_WITH_MACROS);
    facts->names_output = line->output;
    facts->absolute_output = line->output && line->output[0] == '/';
    learn_streams(line, facts);
}

/* gcc leaves sources, directories and maps out of what it records, but before version 11 not everywhere. It
 * keeps a plugin's path and a list of files. */
static bool records_paths(const struct call *call)
{
    unsigned traits = call->line.traits, version = call->abilities.version;
    if (!call_can(call, IS_GCC))
        return traits & (TRAIT_RECORDED_IN_SECTION | TRAIT_RECORDED_IN_DWARF);
    if (traits & TRAIT_RECORDED_IN_SECTION && (version < 11 || traits & TRAIT_REAL_NAMES))
        return true;
    return traits & TRAIT_LTO && version < 9;
}

/* A list that names only functions, types and variables means the same under any name of the source. */
static bool selects_by_path(const char *list)
{
    struct buffer text = {0};
    if (!watch_can_see(list) || !file_read(list, &text))
        return true;
    strings lines = strings_split(text.data, "\r\n");
    vec_each(line, &lines) {
        const char *entry = *line + strspn(*line, " \t");
        const char *kind = text_copy(entry, strcspn(entry, ":"));
        if (*entry && !strchr("#[", *entry) && !text_among(kind, "fun function type global default") &&
            !text_equal(entry, "src:*"))
            return true;
    }
    return false;
}

/* Messages that are wrapped at a fixed width break at other places under a name of another length. */
static bool wraps_messages(const struct cmdline *line)
{
    bool wraps = false;
    vec_each(word, &line->words) {
        const char *width = text_after(*word, "-fmessage-length=");
        if (width)
            wraps = strtol(width, NULL, 10) != 0;
    }
    return wraps;
}

static bool option_names_root(const struct call *call)
{
    vec_each(argument, &call->line.arguments) {
        bool is_recorded = text_after(argument->text, "-f") || text_after(argument->text, "-m");
        if (argument->meaning == MEANS_INPUT || !is_recorded || prefixes_kinds_of(argument))
            continue;
        if (map_may_occur(&call->roots.rules, span_of(argument->text)))
            return true;
    }
    return false;
}

/* llvm-cov looks for a relative name from where it runs, and only in the root is that the name's start. */
static bool coverage_needs_real_names(const struct call *call)
{
    if (!(call->line.traits & TRAIT_COVERAGE_MAPPING))
        return false;
    if (call->abilities.version < 12 || !call->roots.source)
        return true;
    return !path_same_file(call->roots.source, ".");
}

static bool needs_real_names(const struct call *call)
{
    if (wraps_messages(&call->line) || foreign_profile_names_source(call))
        return true;
    if (call->line.traits & TRAIT_REAL_NAMES || call->line.languages & LANGUAGE_HEADER)
        return true;
    bool output_exists = call->line.output && call->line.source_count && path_exists(call->line.output);
    vec_each(argument, &call->line.arguments) {
        /* gcc refuses to write over a source, if it can see that it would. */
        if (output_exists && is_source(argument) && path_same_file(argument->value, call->line.output))
            return true;
        if (argument->meaning == MEANS_SOURCE_LIST && selects_by_path(argument->value))
            return true;
        if (argument->meaning == MEANS_OPTIMISATION_RECORD && call_can(call, IS_GCC)) /* It is compressed. */
            return true;
    }
    return false;
}

static void learn_options(const struct call *call, struct facts *facts)
{
    const struct cmdline *line = &call->line;
    const struct argument *target = cmdline_last(line, MEANS_TARGET);
    unsigned traits = line->traits;
    facts->sanitizes = traits & TRAIT_SANITIZER;
    facts->uses_openmp = traits & TRAIT_OPENMP;
    facts->uses_lto = traits & TRAIT_LTO;
    facts->has_seed = traits & TRAIT_SEED;
    facts->has_debug_info = traits & TRAIT_DEBUG;
    facts->splits_dwarf = traits & TRAIT_SPLIT_DWARF;
    facts->records_switches = records_paths(call);
    facts->covers = traits & TRAIT_COVERAGE || coverage_needs_real_names(call);
    facts->maps_coverage = traits & TRAIT_COVERAGE_MAPPING && !facts->covers;
    facts->option_names_root = facts->is_gcc && facts->has_debug_info && option_names_root(call);
    facts->has_foreign_counts = foreign_counts_exist(call);
    facts->trains = traits & TRAIT_PROFILE_GENERATE;
    facts->uses_profile = traits & TRAIT_PROFILE_USE;
    facts->names_profile = traits & TRAIT_PROFILE_PATH;
    facts->reads_source_lines = facts->has_debug_info && target && text_after(target->value, "bpf");
    facts->has_type_format = traits & TRAIT_TYPE_FORMAT || facts->reads_source_lines;
    facts->has_dependency_file = traits & TRAIT_DEPENDENCIES;
    facts->has_by_products =
        traits & TRAIT_BY_PRODUCTS || getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
    facts->has_unknown_option = traits & TRAIT_UNKNOWN;
    facts->records_command = cmdline_last(line, MEANS_COMMAND_RECORD);
    facts->lists_stack_usage = strings_contain(&line->words, "-fstack-usage");
    vec_each(argument, &line->arguments) {
        facts->has_linker_words |= argument->meaning == MEANS_INPUT && !is_source(argument);
        facts->reports_remarks |= facts->is_clang && text_after(argument->text, "-Rpass");
        /* Only clang warns that a linker's inputs are not used. */
        if (argument->meaning == MEANS_LINKER_INPUT || argument->meaning == MEANS_LINKER_OPTION)
            facts->has_linker_words |= facts->is_clang;
    }
    facts->needs_real_names = needs_real_names(call);
    bool is_recent_clang = facts->is_clang && call->abilities.version >= 13;
    unsigned obstacles = TRAIT_EXTERNAL_ASSEMBLER | TRAIT_BY_PRODUCTS;
    facts->takes_directory_name = is_recent_clang && !(traits & obstacles) && !facts->covers &&
                                  !facts->needs_real_names && !facts->in_assembly;
    facts->is_probe = (facts->trains || facts->uses_profile) && call_is_probe(call);
}

static void learn_inputs(const struct call *call, struct facts *facts)
{
    bool starts_from_root = false;
    vec_each(argument, &call->line.arguments) {
        if (!names_an_input(argument) || text_equal(argument->value, "-"))
            continue;
        if (!call_maps(call, argument->value)) {
            facts->relative_input |= argument->value[0] != '/';
            facts->relative_source |= argument->value[0] != '/' && is_source(argument);
            continue;
        }
        facts->mapped_input = true;
        facts->mapped_source |= is_source(argument);
        const struct rule *prefix = map_find(&call->debug.ours, span_of(text_format("%s/", argument->value)));
        starts_from_root |= prefix && prefix->to[0] != '/';
    }
    facts->names_start_above &= starts_from_root;
    facts->may_fail = facts->mapped_input && call_is_probe(call);
}

static void learn_paths(const struct call *call, struct facts *facts)
{
    const char *here = call->roots.working_directory, *name = call->directory_name,
               *root = call->roots.source;
    const struct rule *rule = map_find(&call->roots.rules, span_of(here));
    bool is_ours = name != here && !map_find(&call->debug.own, span_of(here));
    facts->maps_macros = call->macro.all.count;
    facts->maps_debug = call->debug.all.count;
    facts->in_a_root = is_ours && text_equal(rule->from, here);
    bool is_below_root = text_after(name, "./") && !strstr(name, "..");
    bool is_relative = is_below_root || text_after(name, "../");
    facts->names_start_above =
        is_ours && root && is_relative && text_equal(map_path(&call->roots.rules, root), ".");
    facts->in_source_tree = facts->names_start_above && is_below_root && text_equal(rule->to, ".");
    vec_each(prefix, &call->debug.all)
        if (!call_can(call, CAN_NEST_MAPS))
            facts->nested_maps |= prefixes_differ_inside(&call->debug.all, prefix->from);
    vec_each(each, &call->roots.rules)
        facts->equals_in_root |= strchr(each->from, '=') != NULL;
}

/* One build compiles its objects alike, so only the first is read. Our seed shows that its directory was
 * hidden, and its debug strings show whether its names start from the working directory. */
static void learn_first_object(const struct call *call, const char *path, struct facts *facts)
{
    struct span bytes;
    struct elf elf;
    if (!watch_can_see(path) || !file_map(path, &bytes))
        return;
    const struct section *options = NULL;
    if (elf_is(bytes) && elf_open(&elf, bytes))
        options = elf_find(&elf, ".gnu.lto_.opts");
    if (options) {
        const char *name = call->directory_name;
        facts->links_lto = true;
        facts->links_hidden_lto = span_find(options->stored, "-frandom-seed=");
        vec_each(section, &elf.sections)
            if (text_after(section->name, ".gnu.debuglto_.debug_") && text_ends(section->name, "_str"))
                facts->relative_input |=
                    memmem(section->stored.data, section->stored.size, name, strlen(name) + 1) != NULL;
    }
    file_unmap(bytes);
}

static void learn_link(const struct call *call, struct facts *facts)
{
    /* gcc needs no option to link bytecode, which may come from any archive. */
    facts->links_lto = facts->uses_lto || (facts->is_gcc && (facts->sanitizes || facts->lacks_macro_flag));
    if (!facts->is_gcc)
        return;
    facts->links_hidden_lto = true;
    vec_each(argument, &call->line.arguments) {
        if (argument->meaning == MEANS_INPUT && text_ends(argument->value, ".o")) {
            learn_first_object(call, argument->value, facts);
            return;
        }
    }
}

/* These ask the disk, so a compile that the flags alone serve does without them. */
static void learn_sources(const struct call *call, struct facts *facts)
{
    bool clang_keeps_more = facts->is_clang && (facts->has_debug_info || facts->in_cxx);
    bool stores_names = facts->lacks_macro_flag || facts->sanitizes || facts->uses_openmp || facts->uses_lto;
    vec_each(argument, &call->line.arguments) {
        if (!is_source(argument))
            continue;
        if (argument->language == LANGUAGE_FORTRAN)
            facts->fortran_uses_file |= source_may_expand_file(call, argument);
        else if (clang_keeps_more || stores_names || facts->equals_in_root)
            facts->source_names_root |= source_copy_is_useful(call, argument);
    }
    struct move move;
    if (!facts->lacks_macro_flag || !facts->mapped_input)
        return;
    if (move_find(call, &move)) {
        facts->can_move = true;
        facts->can_stay = move.stays;
    }
}

struct facts facts_of(const struct call *call)
{
    const struct settings *settings = &call->roots.settings;
    struct facts facts = {.postlink_on = settings->postlink && settings->kinds & MAP_DEBUG,
                          .has_tables = call->with_tables.count,
                          .has_recording = settings->profile,
                          .is_strict = settings->strict};
    learn_compiler(call, &facts);
    learn_work(call, &facts);
    learn_options(call, &facts);
    learn_paths(call, &facts);
    if (call->line.source_count)
        learn_inputs(call, &facts);
    if (facts.links)
        learn_link(call, &facts);
    if (facts.makes_code || facts.only_preprocesses)
        learn_sources(call, &facts);
    return facts;
}
