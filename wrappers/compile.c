#include "wrappers/compile.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "wrappers/plan.h"
#include "wrappers/postlink.h"
#include "wrappers/preprocessed.h"
#include "wrappers/recompile.h"
#include "wrappers/restore.h"
#include "wrappers/sorted.h"
#include "wrappers/staging.h"
#include "wrappers/steps.h"
#include "wrappers/training.h"
#include "wrappers/witness.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define RESPELLINGS (DO_MOVE | DO_ALIAS | DO_HIDE_DIRECTORY | DO_RELATIVE_OUTPUT | DO_OMIT_ROOTS | DO_SORT)

/* gcc's profile fits only the second run, from preprocessed text. */
static bool starts_with_draft(const struct job *job)
{
    facts all = DO_PREPROCESS | USES_PROFILE | BY_GCC;
    return (job->set & all) == all;
}

static bool run(struct job *job, struct attempt *attempt, bool is_draft, bool capture, struct result *result)
{
    if (is_draft) {
        vec_push(&attempt->after, "-fno-profile-use");
        vec_push(&attempt->after, "-fno-branch-probabilities");
    }
    bool done = job->set & DO_STAGE_PROFILE && !is_draft ? staging_run(job, attempt, capture, result)
                : job->set & DO_DESCRIBE                 ? training_run(job, attempt, capture, result)
                                                         : job_run(job, attempt, capture, NULL, result);
    spelling_close(&attempt->spelling);
    return done;
}

static bool restore_dependency_file(const struct attempt *attempt, const char *path)
{
    struct buffer text = {0};
    const struct call *call = attempt->call;
    const char *given = call->line.output,
               *used = given ? cmdline_last(&attempt->line, MEANS_OUTPUT)->replacement : NULL;
    if (!file_read(path, &text))
        return false;
    /* An output that was made relative is turned back by the same means as an alias. */
    struct spelling spelling = {.root = attempt->spelling.root};
    vec_each(alias, &attempt->spelling.aliases)
        vec_push(&spelling.aliases, *alias);
    if (used && used[0] != '/')
        vec_push(&spelling.aliases, (struct alias){text_format("%s:", used), text_format("%s:", given), -1});
    return file_write(path, restore_dependencies(&spelling, call, buffer_span(&text)));
}

static bool filter_product(const struct job *job, const struct attempt *attempt)
{
    struct buffer text = {0};
    if (!file_read(job->product, &text))
        return false;
    struct preprocessed mapped =
        preprocessed_map(buffer_span(&text), &attempt->spelling, &job->call->maps[MAP_MACRO].all, &(map){0});
    return file_write(job->product, buffer_span(&mapped.text));
}

/* The run whose status, diagnostics and dependency files the caller gets. */
static bool run_first(struct job *job, struct attempt *attempt, bool quiet, int *status)
{
    struct result result;
    strings dependency_files = cmdline_dependency_files(&job->call->line);
    struct witness *witness = witness_new(&dependency_files);
    attempt_start(attempt, job->call, job->set);
    if ((job->set & DO_SORT && !sorted_substitute(job, attempt)) ||
        !run(job, attempt, !quiet && starts_with_draft(job),
             quiet || job->set & RESPELLINGS & ~DO_HIDE_DIRECTORY, &result))
        return false;
    *status = result.status;
    /* The failure may be ours. If it is not, the plain command tells of it best. */
    if (WIFEXITED(*status) && *status != 0 && job->set & RESPELLINGS & ~DO_HIDE_DIRECTORY &&
        !process_interrupted()) {
        if (job->set & DO_SORT)
            job->unsorted = "the source does not compile with its tables sorted";
        job->sorted = span_of("");
        job->set = (job->set & ~(RESPELLINGS | DO_FILTER)) | (job->set & NEEDS_NAMES ? DO_PREPROCESS : 0);
        settings_log(&job->call->roots.settings, "the respelled command failed, so it runs as it was called");
        return run_first(job, attempt, quiet, status);
    }
    if (!quiet)
        file_write_descriptor(STDERR_FILENO,
                              restore_diagnostics(&attempt->spelling, buffer_span(&result.said)));
    strings written = job->set & RESPELLINGS & ~DO_HIDE_DIRECTORY ? witness_changed(witness) : (strings){0};
    vec_each(path, &written)
        if (!restore_dependency_file(attempt, *path))
            return false;
    return *status != 0 || !(job->set & DO_FILTER) || filter_product(job, attempt);
}

/* The others were given by the first run. Returns true if there are any. */
static bool pass_on_profile_warnings(struct span said)
{
    bool any = false;
    while (said.size) {
        struct span line = span_take_line(&said);
        if (span_find(line, "missing-profile") || span_find(line, "coverage-mismatch"))
            any = file_write_descriptor(STDERR_FILENO, line);
    }
    return any;
}

/* Without a profile, a failure here never fails the build: the first run's output is made again, and the log
 * says why. */
static bool run_second(struct job *job, struct attempt *attempt, int *status)
{
    struct attempt second;
    struct result result = {0};
    bool needed = false, prepared = recompile_prepare(job, &second, &needed);
    if (!prepared || !needed) {
        spelling_close(&second.spelling);
    } else if (run(job, &second, false, true, &result)) {
        bool has_complained = starts_with_draft(job) && pass_on_profile_warnings(buffer_span(&result.said));
        if (result.status == 0 || has_complained) {
            *attempt = second;
            *status = result.status;
            return true;
        }
        error_set("%s", buffer_string(&result.said));
    }
    /* Without it there would be no PGO. */
    if (job->set & USES_PROFILE && (!prepared || needed))
        return false;
    if (!prepared || needed)
        settings_log(&job->call->roots.settings, "not mapped: %s", error_text());
    return ((!prepared || !needed) && !starts_with_draft(job)) || process_interrupted() ||
           run_first(job, attempt, true, status);
}

static bool run_job(struct job *job, const strings *outputs, struct witness *witness, int *status)
{
    struct attempt attempt;
    if ((job->set & DO_SORT && !sorted_make(job)) || !run_first(job, &attempt, false, status))
        return false;
    if (*status == 0 && job->unsorted) {
        settings_log(&job->call->roots.settings, "not sorted: %s", job->unsorted);
        fprintf(stderr, "rbcc: warning: tables not sorted: %s\n", text_printable(job->unsorted));
    }
    if (*status == 0 && (job->set & DO_PREPROCESS || (job->set & DO_CHECK && recompile_is_called_for(job))) &&
        !run_second(job, &attempt, status))
        return false;
    if (*status == 0 && job->set & DO_REWRITE && outputs->count) {
        strings written = witness_changed(witness);
        postlink_clean(&attempt, &written);
    }
    return true;
}

/* A pipe or a device can be read or written only once. */
static bool can_repeat(const struct cmdline *line)
{
    const char *product = cmdline_product(line);
    vec_each(argument, &line->arguments)
        if (is_source(argument) && !text_among(argument->value, "- /dev/stdin /dev/null") &&
            path_exists(argument->value) && !witness_can_see(argument->value))
            return false;
    return text_among(product, "- /dev/stdout") || witness_can_see(product) || !path_exists(product);
}

static bool run_plan(const struct call *call, facts set, int *status)
{
    struct job job;
    strings outputs = set & DO_STEPS ? (strings){0} : cmdline_outputs(&call->line);
    struct witness *witness = witness_new(&outputs);
    bool done = job_start(&job, call, set) &&
                (set & DO_STEPS ? steps_run(&job, status) : run_job(&job, &outputs, witness, status));
    /* What is there now may be cut short, or may still hold the path. */
    if (!done || process_interrupted() || WIFSIGNALED(*status)) {
        strings written = witness_changed(witness);
        vec_each(path, &written)
            unlink(*path);
    }
    return job_end(&job) && done;
}

bool compile_run(const struct tool *tool, const char *product, int *status)
{
    struct call call;
    if (!call_examine(&call, tool, product))
        return false;
    struct plan plan = plan_make(&call);
    if (plan.set & (DO_ALIAS | DO_CHECK | DO_PREPROCESS) && !can_repeat(&call.line)) {
        plan.set &= ~(DO_MOVE | DO_ALIAS | DO_OMIT_ROOTS | DO_CHECK | DO_PREPROCESS | DO_FILTER);
        vec_push(&plan.notes, "flags only: a source or the output is a pipe");
    }
    vec_each(note, &plan.notes)
        settings_log(&call.roots.settings, "%s", *note);
    if (product || !plan_is_one_command(&plan))
        return run_plan(&call, plan.set, status);
    struct attempt attempt;
    struct command command;
    attempt_start(&attempt, &call, plan.set);
    if (!attempt_command(&attempt, &command))
        return false;
    if (call.roots.settings.log)
        settings_log(&call.roots.settings, "run: %s", strings_command(&command.words));
    return process_exec(&command);
}
