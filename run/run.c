#include "run/run.h"

#include "common/base/error.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "run/artifacts.h"
#include "run/closing_check.h"
#include "run/environment.h"
#include "run/keeper.h"
#include "run/record.h"
#include "run/stubs.h"
#include "wrappers/drivers.h"

#include <stdio.h>
#include <sys/wait.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct run {
    const struct run_request *request;
    struct roots roots; /* As they are outside the build's namespaces. */
    struct pins pins;
    struct journal journal;
    struct release release;
};

static bool wrap_tools(strings *command)
{
    struct roots roots;
    if (settings_disabled())
        return true;
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    return environment_prepare(drivers, &roots, command);
}

/* As a shell would answer. */
static int code_for_unstarted(const char *program)
{
    if (strchr(program, '/') && path_exists(program))
        return EXIT_CANNOT_RUN;
    return EXIT_NOT_FOUND;
}

static int become_pinned_build(void *context, const struct supervisor *supervisor)
{
    struct run *run = context;
    struct command command = {0};
    strings_append(&command.words, &run->request->command);
    if (pins_have(&run->pins, ASPECT_PATH))
        environment_forget_guesses();
    if (!pins_apply(&run->pins, &command.words))
        return OUTCOME_ERROR;
    if (!stubs_install(&run->pins))
        return OUTCOME_ERROR;
    if (!wrap_tools(&command.words))
        return OUTCOME_ERROR;
    if (!supervisor_submit(supervisor, &run->pins))
        return OUTCOME_ERROR;
    command.environment = run->pins.last_variables;
    process_exec(&command);
    return code_for_unstarted(command.words.at[0]);
}

/* False if the build did not start. */
static bool build(struct run *run, int *status)
{
    if (run->pins.set)
        return keeper_run(&run->pins, become_pinned_build, run, status);
    struct command command = {0};
    strings_append(&command.words, &run->request->command);
    *status = W_EXITCODE(OUTCOME_ERROR, 0);
    if (!wrap_tools(&command.words))
        return false;
    if (process_run(&command, status))
        return true;
    *status = W_EXITCODE(code_for_unstarted(command.words.at[0]), 0);
    return false;
}

static void report_shortfalls(const struct journal *journal)
{
    strings lines = journal_entries(journal, JOURNAL_SHORTFALL);
    if (!lines.count)
        return;
    fprintf(stderr, "rbpath: %zu call%s could not be made to repeat:\n", lines.count,
            text_plural(lines.count));
    closing_check_list(&lines);
}

static const strings *artifact_globs(const struct run *run)
{
    if (run->request->artifacts.count)
        return &run->request->artifacts;
    return &run->roots.settings.artifacts;
}

static enum outcome record_tools_alone(struct run *run, struct closing_check check)
{
    check.artifacts = &(strings){0};
    if (!run->request->record || record_write(run->request->record, &run->release, &check))
        return OUTCOME_CLEAN;
    error_print("rbpath");
    return OUTCOME_ERROR;
}

/* Gives the status of a run whose build has succeeded. */
static enum outcome finish(struct run *run)
{
    struct closing_check check = {&run->roots, &run->pins, &run->journal, &run->request->command, NULL};
    strings artifacts = {0};
    bool found_all = true, is_clean = true;
    if (artifact_globs(run)->count && run->roots.source) {
        found_all = artifacts_find(artifact_globs(run), run->roots.source, &artifacts);
        check.artifacts = &artifacts;
    }
    if (pins_have(&run->pins, ASPECT_ARCHIVES))
        is_clean = artifacts_pin(&artifacts, &run->pins, run->journal.start);
    if (process_interrupted())
        return OUTCOME_ERROR;
    process_reset_signals();
    if (run->request->is_for_verify)
        return record_tools_alone(run, check);
    is_clean &= closing_check_run(&check);
    if (!(is_clean && found_all) && run->roots.settings.strict) {
        fputs("rbpath: the run fails, because RBCC_STRICT is set\n", stderr);
        return OUTCOME_FINDINGS;
    }
    if (!run->request->record)
        return OUTCOME_CLEAN;
    if (!(found_all && artifacts.count))
        error_set("no record is written without every artifact");
    else if (record_write(run->request->record, &run->release, &check))
        return OUTCOME_CLEAN;
    error_print("rbpath");
    return OUTCOME_ERROR;
}

static bool plan_record(struct run *run)
{
    const struct run_request *request = run->request;
    if (!artifact_globs(run)->count)
        return fail("--record needs to know what is shipped; name that with --artifact");
    if (request->place && !text_equal(request->place, ROOTS_PINNED_PLACE))
        return fail("a record cannot name a place to mount over; use --pin path in place of --at");
    return record_prepare(request->record, &run->roots, &request->command, &run->release);
}

static bool plan(struct run *run)
{
    const struct run_request *request = run->request;
    aspect_set set;
    /* RBCC_DISABLE must work even when other settings are broken, unless a pin needs them. */
    if (!roots_find(&run->roots, &(struct mentions){0})) {
        run->roots.settings = (struct settings){.disable = true};
        return settings_disabled() && !request->pins.count && !getenv("RBCC_PIN") && !request->record;
    }
    if (!pins_choose(&run->roots.settings, &request->pins, &set))
        return false;
    if (!pins_plan(&run->pins, set, request->place, &run->roots, &request->command))
        return false;
    if (request->record && !plan_record(run))
        return false;
    epoch_mention_fallback(&run->pins.epoch);
    return true;
}

int run_build(const struct run_request *request)
{
    struct run run = {.request = request};
    int status = W_EXITCODE(OUTCOME_ERROR, 0);
    if (!plan(&run) || !journal_start(&run.journal, run.roots.source)) {
        error_print("rbpath");
        return status;
    }
    bool has_started = build(&run, &status);
    if (!has_started)
        error_print("rbpath");
    journal_end(&run.journal);
    report_shortfalls(&run.journal);
    if (has_started && run.pins.set && WIFEXITED(status) && status != 0)
        fputs("rbpath: the build failed under pins; if it works without one of them, add --pin -WORD to "
              "leave that out\n",
              stderr);
    if (status != 0 || (run.roots.settings.disable && !run.pins.set && !request->record))
        return status;
    return W_EXITCODE((int)finish(&run), 0);
}
