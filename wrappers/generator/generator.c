#include "wrappers/generator/generator.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/replace.h"
#include "common/project/log.h"
#include "common/project/roots.h"
#include "wrappers/generator/filter.h"
#include "wrappers/generator/grammar.h"
#include "wrappers/generator/m4_shim.h"
#include "wrappers/output/explain.h"
#include "wrappers/output/watch.h"
#include "wrappers/tool/probe.h"

#include <unistd.h>

struct generator_plan {
    struct grammar grammar;
    struct roots roots;
    struct abilities abilities;
    map rules; /* Our rules come first, and then the caller's. */
    struct command command;
    bool filters; /* If this is false, running the command is all there is to do. */
    const char *note;
};

static const char *reason_to_emulate(const struct generator_plan *plan)
{
    if (!(plan->abilities.can & CAN_MAP_FILES))
        return "this tool has no flag that reaches all of its output";
    if (plan->grammar.wants_reports)
        return "bison's flag misses graph and XML reports";
    if (grammar_may_be_foreign(&plan->grammar))
        return "bison's flag is complete only for C and C++";
    vec_each(rule, &plan->rules)
        if (strchr(rule->from, '='))
            return "bison's flag cannot hold a directory with '=' in its name";
    return NULL;
}

/* bison takes the first map that matches, as a plain prefix. */
static void add_flags(const map *rules, strings *arguments)
{
    for (size_t i = rules->count; i-- > 0;) {
        const struct rule *rule = &rules->at[i];
        vec_push(arguments,
                 text_format("--file-prefix-map=%s%s=%s%s", rule->from, rule->plain_prefix ? "" : "/",
                             rule->to, rule->plain_prefix || rule->eats_slash ? "" : "/"));
    }
}

static bool leave_untouched(struct generator_plan *plan, const char *why)
{
    plan->note = text_format("untouched: %s", why);
    return true;
}

static bool make_plan(struct generator_plan *plan, const struct tool *tool)
{
    *plan = (struct generator_plan){.command = tool_command(tool, &tool->arguments)};
    struct grammar *grammar = &plan->grammar;
    if (settings_disabled())
        return leave_untouched(plan, "RBCC_DISABLE is set");
    if (!grammar_parse(grammar, tool->role->kind, &tool->arguments))
        return false;
    if (grammar->is_query) {
        plan->command = tool_command(tool, &grammar->arguments);
        return leave_untouched(plan, "it is a query");
    }
    if (!roots_find(&plan->roots,
                    &(struct mentions){.sources = grammar->inputs, .outputs = grammar->named_outputs}))
        return false;
    if (plan->roots.settings.disable)
        return leave_untouched(plan, "RBCC_DISABLE is set");

    bool excluded =
        grammar->inputs.count && roots_exclude(&plan->roots, grammar->inputs.at[grammar->inputs.count - 1]);
    /* #line sets both __FILE__ and the debug name, so it is mapped only when both are. */
    if (!excluded && plan->roots.settings.kinds == MAP_BOTH)
        map_append(&plan->rules, &plan->roots.rules);
    map_append(&plan->rules, &grammar->own_maps);
    if (grammar->kind == KIND_YACC)
        plan->abilities = probe_yacc(tool);

    strings arguments = {0};
    const char *why = reason_to_emulate(plan);
    if (!why)
        add_flags(&plan->rules, &arguments);
    if (grammar->kind == KIND_RE2C && !excluded) /* re2c's date ignores SOURCE_DATE_EPOCH. */
        vec_push(&arguments, "--no-generation-date");
    strings_append(&arguments, &grammar->arguments);
    plan->command = tool_command(tool, &arguments);
    plan->filters = why && plan->rules.count;
    if (!why)
        plan->note = "use bison's own flag";
    else if (plan->filters)
        plan->note = text_format("filter the output: %s", why);
    else
        plan->note = "untouched: there is nothing to map";
    return true;
}

/* Output names may be given inside the input, so one that comes on stdin is read first. */
static bool take_standard_input(struct generator_plan *plan)
{
    struct grammar *grammar = &plan->grammar;
    if (grammar->names_input || grammar->kind != KIND_FLEX)
        return true;
    if (!file_read_descriptor(STDIN_FILENO, &grammar->text))
        return false;
    return (plan->command.input = file_in_memory(buffer_span(&grammar->text))) >= 0;
}

static bool filter_file(const struct filter *filter, const char *path)
{
    struct buffer text = {0};
    if (!file_read(path, &text))
        return false;
    struct span mapped = filter_apply(filter, buffer_span(&text));
    if (span_equal(mapped, buffer_span(&text)))
        return true;
    return replace_file(path, mapped);
}

static bool run_copy(struct generator_plan *plan, int *status)
{
    log_line(plan->roots.settings.log, "%s: %s", plan->note, strings_command(&plan->command.words));
    if (!plan->filters)
        return process_exec(&plan->command);

    const struct grammar *grammar = &plan->grammar;
    bool is_bison = plan->abilities.can & IS_BISON;
    int shim = 0;
    if (is_bison)
        shim = m4_shim_install(&plan->command, plan->abilities.detail);
    if (shim < 0 || !take_standard_input(plan))
        return false;
    strings outputs;
    if (is_bison)
        outputs = grammar_possible_reports(grammar);
    else
        outputs = grammar_possible_outputs(grammar);
    struct watch *watch = watch_start(&outputs);
    struct buffer printed = {0};
    struct command command = plan->command;
    command.captured = &printed;
    if (!process_run(&command, status))
        return false;

    strings written = watch_written(watch);
    if (is_bison) {
        outputs = m4_shim_outputs(shim);
        if (*status == 0)
            strings_append(&written, &outputs);
    }
    const struct filter *filter = filter_new(&plan->rules, buffer_span(&grammar->text), &outputs);
    vec_each(path, &written)
        if (watch_can_see(*path) && !filter_file(filter, *path))
            return false;
    if (!file_write_descriptor(STDOUT_FILENO, filter_apply(filter, buffer_span(&printed))))
        return fail_in("stdout");
    return true;
}

static const void *plan_call(const struct tool *tool)
{
    struct generator_plan *plan = pool_alloc(1, sizeof *plan);
    if (make_plan(plan, tool))
        return plan;
    return NULL;
}

static bool run(const void *plan, int *status)
{
    struct generator_plan copy = *(const struct generator_plan *)plan;
    return run_copy(&copy, status);
}

static bool explain(const void *data)
{
    const struct generator_plan *plan = data;
    explain_roots(&plan->roots, &plan->rules);
    explain_row("method:", plan->note);
    explain_command(&plan->command, &(aliases){0});
    return true;
}

const struct driver generator_driver = {plan_call, run, explain};
