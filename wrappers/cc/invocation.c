#include "wrappers/cc/invocation.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/globs.h"
#include "common/project/link_directory.h"
#include "wrappers/cc/launchers.h"
#include "wrappers/cc/map_flags.h"
#include "wrappers/cc/names/move.h"
#include "wrappers/cc/names/source_copy.h"
#include "wrappers/cc/pgo/options.h"
#include "wrappers/tool/links.h"

/* A build that looked for a tool on PATH found our link, where a plain one would have found the tool. */
static void undo_links_in_defines(struct invocation *invocation)
{
    vec_each(argument, &invocation->line.arguments) {
        const char *value;
        if (argument->replacement)
            value = argument->replacement;
        else
            value = argument->value;
        const char *real = value;
        if (argument->meaning == MEANS_DEFINE)
            real = link_directory_undo(value);
        if (real != value)
            argument->replacement = real;
    }
}

static void map_defines(struct invocation *invocation)
{
    const struct call *call = invocation->call;
    const strings *globs = &call->roots.settings.defines;
    if (!globs->count || call->is_unmapped)
        return;
    map rules = {0};
    map_append(&rules, &call->roots.rules);
    map_append(&rules, &call->macro.own);
    vec_each(argument, &invocation->line.arguments) {
        const char *value = argument->value;
        if (argument->meaning != MEANS_DEFINE || !globs_match(globs, text_copy(value, strcspn(value, "=("))))
            continue;
        if (map_text(&rules, value) != value)
            argument->replacement = map_text(&rules, value);
    }
}

/* A seed is only hashed, so any text that is as distinct will do. */
static void map_seed(struct invocation *invocation)
{
    vec_each(argument, &invocation->line.arguments) {
        if (!text_after(argument->text, "-frandom-seed="))
            continue;
        const char *mapped = map_text(&invocation->call->roots.rules, argument->value);
        if (mapped != argument->value)
            argument->replacement = mapped;
    }
}

static void drop_profile_paths(struct invocation *invocation)
{
    bool implied_use = false;
    vec_each(argument, &invocation->line.arguments) {
        implied_use |= text_after(argument->text, "-fprofile-use=") != NULL;
        argument->dropped |= argument->meaning == MEANS_PROFILE;
    }
    if (implied_use)
        vec_push(&invocation->before, "-fprofile-use");
}

static const char *steady_name(const struct roots *roots, const char *file)
{
    const char *path = path_normal(path_join(roots->working_directory, file)),
               *name = map_path(&roots->rules, path);
    if (name == path)
        return path_base(path);
    return name;
}

/* Two objects with one seed cannot be joined by ld -r, and the output's name alone may repeat. */
static void add_seed(struct invocation *invocation)
{
    const struct call *call = invocation->call;
    vec_push(&invocation->before, text_format("-frandom-seed=%s:%s", steady_name(&call->roots, call->product),
                                              steady_name(&call->roots, cmdline_source(&call->line)->value)));
}

static bool substitute_copy(struct invocation *invocation, struct argument *source)
{
    const struct call *call = invocation->call;
    struct buffer text = {0};
    if (plan_has(invocation->plan, METHOD_SORT) && strings_contain(&call->with_tables, source->value) &&
        !source_copy_sort(&invocation->spelling, source, &text))
        invocation->unsorted = text_format("%s", error_text());
    if (!text.size && plan_has(invocation->plan, METHOD_COPY) && source_copy_is_useful(call, source) &&
        !file_read(source->value, &text))
        return false;
    if (!text.size)
        return true;
    return source_copy_substitute(&invocation->spelling, source, buffer_span(&text), &invocation->before);
}

static bool respell_inputs(struct invocation *invocation)
{
    const struct plan *plan = invocation->plan;
    bool respells_system_directory = false;
    if (plan_has(plan, METHOD_MOVE)) {
        if (!move_respell(&invocation->spelling, &invocation->line, &invocation->environment))
            return false;
    } else if (plan_has(plan, METHOD_ALIAS)) {
        vec_each(input, &invocation->line.arguments)
            if (names_an_input(input) &&
                !spelling_alias_input(&invocation->spelling, input, plan->facts.has_type_format))
                return false;
    }
    vec_each(input, &invocation->line.arguments) {
        if (is_source(input) && !substitute_copy(invocation, input))
            return false;
        respells_system_directory |= input->meaning == MEANS_SYSTEM_DIRECTORY && input->replacement;
    }
    /* gcc would replace our name by the real path, if that is shorter. */
    if (respells_system_directory && plan->facts.is_gcc && !plan->facts.in_fortran &&
        (plan->names_reach_program || plan->facts.uses_lto))
        vec_push(&invocation->after, "-fno-canonical-system-headers");
    return true;
}

/* The output's name from the working directory, if that does not lead through another root. */
static const char *relative_output(const struct call *call)
{
    const char *output = call->line.output, *directory = path_physical(path_directory(output)),
               *here = path_physical(".");
    const struct rule *rule = NULL;
    if (directory && here)
        rule = map_find(&call->roots.rules, span_of(here));
    if (!rule || rule != map_find(&call->roots.rules, span_of(directory)))
        return output;
    const char *relative = path_relative(path_join(directory, path_base(output)), here);
    if (relative[0] == '-')
        return text_format("./%s", relative);
    return relative;
}

static bool alias_outputs(struct invocation *invocation)
{
    bool has_left = invocation->spelling.directory;
    vec_each(argument, &invocation->line.arguments) {
        if (argument->meaning != MEANS_DEPENDENCY_FILE || text_equal(argument->value, "-"))
            continue;
        if (!(argument->replacement = spelling_alias(&invocation->spelling, argument->value, has_left)))
            return false;
    }
    /* The linker writes its output's name into maps and messages. */
    if (!invocation->plan->facts.links && !text_equal(invocation->output, "-"))
        invocation->output = spelling_alias(&invocation->spelling, invocation->output, has_left);
    return invocation->output;
}

static bool respell_outputs(struct invocation *invocation)
{
    const struct plan *plan = invocation->plan;
    const char *given = invocation->output;
    if (plan_has(plan, METHOD_RELATIVE_OUTPUT))
        invocation->output = relative_output(invocation->call);
    else if ((plan->leaves_directory || plan->omits_roots) && !alias_outputs(invocation))
        return false;
    struct argument *output = cmdline_last(&invocation->line, MEANS_OUTPUT);
    if (invocation->output == given)
        return true;
    if (output) {
        output->replacement = invocation->output;
    } else {
        vec_push(&invocation->after, "-o");
        vec_push(&invocation->after, invocation->output);
    }
    return true;
}

static bool apply_methods(struct invocation *invocation)
{
    const struct call *call = invocation->call;
    const struct plan *plan = invocation->plan;
    map_defines(invocation);
    map_seed(invocation);
    undo_links_in_defines(invocation);
    if (!plan->facts.is_probe && !plan->facts.has_foreign_counts)
        pgo_add_options(call, &invocation->before);
    if (plan->links_profile)
        drop_profile_paths(invocation);
    if (plan->adds_seed)
        add_seed(invocation);
    if (plan_has(plan, METHOD_HIDE_DIRECTORY))
        vec_push(&invocation->environment, "PWD=" ALIAS_HERE);
    if (plan->names_reach_program)
        invocation->spelling.fitted = &call->macro.all;
    else if (plan->facts.has_type_format)
        invocation->spelling.fitted = &call->debug.all;
    return respell_inputs(invocation) && respell_outputs(invocation);
}

bool invocation_start(struct invocation *invocation, const struct call *call, const struct plan *plan)
{
    *invocation = (struct invocation){call, plan, cmdline_copy(&call->line), .spelling.call = call,
                                      .output = cmdline_product(&call->line)};
    if (map_flags_replace_own(call, plan))
        vec_each(argument, &invocation->line.arguments)
            argument->dropped = prefixes_kinds_of(argument);
    if (!call->untouched && !apply_methods(invocation))
        return false;
    strings_append(&invocation->after, &call->date_options);
    strings flags = {0};
    invocation->debug_names = map_flags_add(&invocation->spelling, plan, &flags, &invocation->after);
    strings_append(&flags, &invocation->before);
    invocation->before = flags;
    return true;
}

static enum reach reach_of(const struct invocation *invocation)
{
    const struct plan *plan = invocation->plan;
    /* No cache sees a replayed profile, and clang lists a training build's headers only if it really runs. */
    if (plan_has(plan, METHOD_PROFILE) && (plan->facts.uses_profile || plan->facts.is_clang))
        return REACH_NONE;
    if (plan_implies(plan, EFFECT_NO_LAUNCHER))
        return REACH_NONE;
    if (plan->omits_roots)
        return REACH_LOCAL;
    /* distcc does not bring a .dwo file back. */
    if (plan_implies(plan, EFFECT_STAYS_LOCAL) || plan->facts.splits_dwarf || plan->facts.uses_lto)
        return REACH_LOCAL;
    if (invocation->spelling.aliases.count)
        return REACH_PREPROCESSED;
    return REACH_ANY;
}

bool invocation_command(const struct invocation *invocation, struct command *command)
{
    const struct call *call = invocation->call;
    struct launch launch = {reach_of(invocation), call->directory_name};
    if (invocation->plan->records_root)
        launch.directory_name = ".";
    strings words = {0}, after = {0};
    strings_append(&words, &invocation->before);
    strings_append(&after, &invocation->after);
    if (!cmdline_write(&invocation->line, &after, &words))
        return false;
    *command = launchers_command(call, &words, &launch);
    command->fixes_addresses = invocation->plan->fixes_addresses;
    command->directory = invocation->spelling.directory;
    strings_append(&command->environment, &invocation->environment);
    return true;
}
