#include "run/run.h"

#include "common/base/error.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/globs.h"
#include "run/closing_check.h"
#include "run/environment.h"
#include "run/keeper.h"
#include "wrappers/drivers.h"

#include <stdio.h>
#include <sys/wait.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct run {
    const struct run_request *request;
    struct roots roots; /* As they are outside the build's namespaces. */
    struct pins pins;
    struct journal journal;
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

static int become_pinned_build(void *context)
{
    const struct run *run = context;
    struct command command = {0};
    strings_append(&command.words, &run->request->command);
    environment_forget_guesses();
    if (!pins_apply(&run->pins, &command.words))
        return OUTCOME_ERROR;
    if (!wrap_tools(&command.words))
        return OUTCOME_ERROR;
    process_exec(&command);
    return code_for_unstarted(command.words.at[0]);
}

/* False if the build did not start. */
static bool build(struct run *run, int *status)
{
    if (run->pins.has_path)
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
    fprintf(stderr, "rbpath: %zu call%s could not be mapped in full:\n", lines.count,
            text_plural(lines.count));
    closing_check_list(&lines);
}

/* False if a glob matches nothing: a check of no file must not pass for a clean one. */
static bool find_artifacts(const strings *globs, const char *root, strings *files)
{
    bool found_all = true;
    vec_each(glob, globs) {
        size_t before = files->count;
        globs_expand(*glob, root, files);
        if (files->count > before)
            continue;
        fprintf(stderr, "rbpath: the artifact '%s' matches no file\n", text_printable(*glob));
        found_all = false;
    }
    strings_sort_unique(files);
    return found_all;
}

static bool check_result(const struct run *run)
{
    struct closing_check check = {&run->roots, &run->pins, &run->journal, &run->request->command, NULL};
    const strings *globs = &run->request->artifacts;
    strings artifacts = {0};
    bool found_all = true;
    if (!globs->count)
        globs = &run->roots.settings.artifacts;
    if (globs->count && run->roots.source) {
        found_all = find_artifacts(globs, run->roots.source, &artifacts);
        check.artifacts = &artifacts;
    }
    if (!closing_check_run(&check))
        return false;
    return found_all;
}

static bool plan(struct run *run)
{
    strings words = {0};
    /* RBCC_DISABLE must work even when other settings are broken, unless a pin needs them. */
    if (!roots_find(&run->roots, &(struct mentions){0})) {
        run->roots.settings = (struct settings){.disable = true};
        if (!settings_disabled())
            return false;
        return !run->request->pins.count && !getenv("RBCC_PIN");
    }
    strings_append(&words, &run->roots.settings.pins);
    strings_append(&words, &run->request->pins);
    return pins_plan(&run->pins, &words, run->request->place, &run->roots, &run->request->command);
}

int run_build(const struct run_request *request)
{
    struct run run = {.request = request};
    int status = W_EXITCODE(OUTCOME_ERROR, 0);
    if (!plan(&run) || !journal_start(&run.journal, run.roots.source)) {
        error_print("rbpath");
        return status;
    }
    if (!build(&run, &status))
        error_print("rbpath");
    journal_end(&run.journal);
    report_shortfalls(&run.journal);
    if (status != 0 || (run.roots.settings.disable && !run.pins.has_path))
        return status;
    process_reset_signals();
    if (check_result(&run))
        return status;
    if (!run.roots.settings.strict)
        return status;
    fputs("rbpath: the run fails, because RBCC_STRICT is set\n", stderr);
    return W_EXITCODE(OUTCOME_FINDINGS, 0);
}
