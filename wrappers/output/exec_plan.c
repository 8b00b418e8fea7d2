#include "wrappers/output/exec_plan.h"

#include "common/project/log.h"
#include "wrappers/output/explain.h"

struct exec_plan *exec_plan_new(const struct tool *tool)
{
    struct exec_plan *plan = pool_alloc(1, sizeof *plan);
    plan->command = tool_command(tool, &tool->arguments);
    plan->note = "untouched: it builds nothing that holds a path";
    return plan;
}

static const char *reason_to_leave(const struct roots *roots, const struct mentions *mentions)
{
    if (roots->settings.disable)
        return "untouched: RBCC_DISABLE is set";
    if (!roots->rules.count && roots->maps_to_itself)
        return "untouched: the root maps to itself";
    if (!roots->rules.count)
        return "untouched: there is no root; set RBCC_ROOT";
    vec_each(source, &mentions->sources)
        if (roots_exclude(roots, *source))
            return "untouched: RBCC_EXCLUDE names the source";
    return NULL;
}

bool exec_plan_find_roots(struct exec_plan *plan, const struct mentions *mentions, bool *applies)
{
    plan->roots.settings.disable = settings_disabled();
    if (!plan->roots.settings.disable && !roots_find(&plan->roots, mentions))
        return false;
    roots_tell_run(&plan->roots);
    const char *why = reason_to_leave(&plan->roots, mentions);
    if (why)
        plan->note = why;
    *applies = !why;
    return true;
}

bool exec_plan_run(const void *data, int *status)
{
    const struct exec_plan *plan = data;
    *status = 0;
    if (plan->roots.settings.log)
        log_line(plan->roots.settings.log, "%s: %s", plan->note, strings_command(&plan->command.words));
    return process_exec(&plan->command);
}

bool exec_plan_explain(const void *data)
{
    const struct exec_plan *plan = data;
    explain_roots(&plan->roots, &plan->roots.rules);
    explain_row("method:", plan->note);
    explain_command(&plan->command, &(aliases){0});
    return true;
}
