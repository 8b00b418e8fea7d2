#include "wrappers/cc/driver.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "common/project/log.h"
#include "wrappers/cc/launchers.h"
#include "wrappers/cc/run.h"
#include "wrappers/cc/steps.h"
#include "wrappers/output/explain.h"

#include <sys/wait.h>
#include <unistd.h>

struct planned_call {
    struct call call;
    struct plan plan;
};

/* What the steps of one call share. */
struct progress {
    bool only_explains;
    struct shortfalls shortfalls;
    strings written;
    int status;
};

static const struct planned_call *plan_step(const struct tool *tool, const char *product)
{
    struct planned_call *planned = pool_alloc(1, sizeof *planned);
    struct call *call = &planned->call;
    if (!call_examine(call, tool, product))
        return NULL;
    launchers_notice_ccache(call);
    if (!call->untouched) {
        struct facts facts = facts_of(call);
        planned->plan = plan_make(&facts);
    }
    return planned;
}

static void describe(const struct planned_call *planned, bool on_stdout)
{
    const struct call *call = &planned->call;
    if (!on_stdout && !call->roots.settings.log)
        return;
    strings lines = plan_describe(&planned->plan);
    if (call->untouched)
        vec_push(&lines, text_format("untouched: %s", call->untouched));
    else if (!call->abilities.known)
        vec_push(&lines, text_format("no flags: %s", call->abilities.failure));
    else if (!call->roots.rules.count && call->roots.maps_to_itself)
        vec_push(&lines, "no flags: the root maps to itself");
    else if (!call->roots.rules.count)
        vec_push(&lines, "no flags: there is no root; set RBCC_ROOT");
    vec_each(line, &lines) {
        if (on_stdout)
            explain_row("method:", *line);
        else
            log_line(call->roots.settings.log, "%s", *line);
    }
}

static bool carry_out(const struct planned_call *planned, struct progress *progress);

/* As the compiler does, this goes on to report the errors in the other sources. */
static bool carry_out_each(const struct call *call, const steps *all, struct progress *progress)
{
    int failure = 0;
    vec_each(step, all) {
        if (process_interrupted() || WIFSIGNALED(failure))
            break;
        if (step->is_link && failure)
            break;
        struct tool tool = call->tool;
        tool.arguments = step->arguments;
        const struct planned_call *planned = plan_step(&tool, step->product);
        if (!planned || !carry_out(planned, progress))
            return false;
        if (progress->status)
            failure = progress->status;
    }
    progress->status = failure;
    return true;
}

static bool carry_out(const struct planned_call *planned, struct progress *progress)
{
    const struct call *call = &planned->call;
    const struct plan *plan = &planned->plan;
    describe(planned, progress->only_explains);
    if (!plan_has(plan, METHOD_STEPS) && progress->only_explains)
        return run_explain(call, plan);
    if (!plan_has(plan, METHOD_STEPS))
        return run_as_parent(call, plan, &progress->shortfalls, &progress->written, &progress->status);
    const char *scratch = file_temporary_directory();
    steps all = {0};
    if (!scratch)
        return false;
    bool done = steps_make(call, &plan->facts, scratch, &all) && carry_out_each(call, &all, progress);
    file_remove_tree(scratch);
    return done;
}

static const void *plan_call(const struct tool *tool)
{
    return plan_step(tool, NULL);
}

static void tell_product(const char *path)
{
    const char *directory = path_physical(path_directory(path));
    if (directory)
        channel_tell(EVENT_PRODUCT, path_join(directory, path_base(path)));
}

static bool run(const void *data, int *status)
{
    const struct planned_call *planned = data;
    const struct call *call = &planned->call;
    roots_tell_run(&call->roots);
    if (planned->plan.facts.links && !call_is_probe(call))
        tell_product(cmdline_product(&call->line));
    if (!plan_implies(&planned->plan, EFFECT_NEEDS_PARENT)) {
        describe(planned, false);
        return run_by_exec(call, &planned->plan);
    }
    struct progress progress = {.shortfalls = {&call->roots.settings, call_is_probe(call), NULL}};
    process_defer_signals();
    bool done = carry_out(planned, &progress);
    *status = progress.status;
    if (done && *status == 0)
        done = shortfalls_settle(&progress.shortfalls, &progress.written);
    /* What is there now may be cut short, or may still hold the path. */
    if (!done || process_interrupted() || WIFSIGNALED(*status))
        vec_each(path, &progress.written)
            unlink(*path);
    return done;
}

static bool explain(const void *data)
{
    const struct planned_call *planned = data;
    explain_roots(&planned->call.roots, &planned->call.roots.rules);
    return carry_out(planned, &(struct progress){.only_explains = true});
}

const struct driver compiler_driver = {plan_call, run, explain};
