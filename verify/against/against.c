#include "verify/against/against.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/globs.h"
#include "common/project/log.h"
#include "machine/values.h"
#include "release/record.h"
#include "release/root.h"
#include "release/statement.h"
#include "rewriter/archives/archives.h"
#include "run/artifacts.h"
#include "run/run.h"
#include "verify/against/check.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only words of our own, and names that were checked, go from the record into the request. */
static bool make_request(struct check *check)
{
    const struct release *theirs = &check->theirs;
    struct copy_order *order = pool_alloc(1, sizeof *order);
    struct roots roots;
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    if (!roots.source)
        return fail("run it inside the source tree, or name that with RBCC_ROOT");
    *order = subjects_order_copy(theirs, roots.source);
    order->siblings = check->options->siblings;
    vec_push(&order->left_out, check->record);
    strings_append(&order->left_out, &check->options->tools);
    check->request = (struct run_request){check->options->command, .place = theirs->place, .rebuilds = order,
                                          .log = file_temporary()};
    vec_push(&check->request.pins, text_format("%s%s", aspects_text(theirs->pins, ","),
                                               aspects_have(theirs->pins, ASPECT_PATH) ? "" : ",-path"));
    vec_each(subject, &theirs->artifacts)
        vec_push(&check->request.artifacts, globs_literal(subject->name));
    unsetenv(EPOCH_VARIABLE);
    vec_each(variable, &theirs->variables) {
        const char *seconds = text_after(*variable, EPOCH_VARIABLE "=");
        if (seconds && !seconds[strspn(seconds, "0123456789")])
            setenv(EPOCH_VARIABLE, seconds, 1);
    }
    return check->request.log >= 0;
}

static bool prepare(struct check *check)
{
    const char *record = check->options->record;
    if (!statement_read(record, &check->theirs))
        return false;
    if (!check->theirs.artifacts.count)
        return fail("%s: it has no subject, so there is nothing to check", record);
    check->record = text_or(path_physical(record), record);
    if ((check->options->tools.count && !root_check(&check->theirs)) || !make_request(check) ||
        !run_plan(&check->run, &check->request))
        return false;
    record_begin(&check->ours, &check->run);
    if (!run_prepare(&check->run) || !record_source(&check->ours, &check->run))
        return false;
    check->source = deviations_of_source(&check->theirs, &check->ours, &check->run.copy);
    vec_each(line, &check->source)
        fprintf(stderr, "rbpath: before the build: %s\n", text_printable(*line));
    return true;
}

static bool check_status(const struct check *check, int status)
{
    if (status == 0)
        return true;
    const char *tail = log_tail(file_descriptor_name(check->request.log));
    if (*tail && !process_interrupted())
        fprintf(stderr, "rbpath: the build's log ends:\n%s", tail);
    if (WIFEXITED(status))
        return fail("the build failed with status %d", WEXITSTATUS(status));
    return fail("the build was killed by signal %d", WTERMSIG(status));
}

static bool build_in_root(struct check *check)
{
    struct run *run = &check->run;
    struct root_build build = {
        &check->theirs,           &run->copy, run->here, check->options->command, check->options->tools,
        .log = check->request.log};
    int status = 0;
    bool is_laid_out = root_lay_out(&build);
    check->call = deviations_of_call(&check->theirs, &check->ours, true);
    check->origins = build.origins;
    check->lacking = build.lacking;
    check->knows_tools = true;
    if (is_laid_out && isatty(STDERR_FILENO))
        fputs("rbpath: building, in a root that holds only the record's tools\n", stderr);
    return is_laid_out && root_run(&build, &status) && check_status(check, status);
}

static void mention_tools(const struct check *check)
{
    size_t count = 0;
    vec_each(deviation, &check->tools)
        count += deviation->theirs->use <= USE_READ;
    if (count)
        fprintf(stderr,
                "rbpath: before the build: %zu of the record's %zu tools are missing here, or differ\n",
                count, check->theirs.tools.files.count);
    if (isatty(STDERR_FILENO))
        fputs("rbpath: building\n", stderr);
}

static bool has_matched(const struct check *check)
{
    return !check->result.differing.count && !check->result.missing.count;
}

/* The rbcc that wrote a record of version 1 compressed the artifacts again at the end, and sorted any that it
 * then had to change. */
static void repack_as_version_1(struct check *check)
{
    struct run *run = &check->run;
    struct archives_options options = {.epoch.seconds = check->theirs.epoch,
                                       .quiet = true,
                                       .is_lenient = true,
                                       .builder = pins_have(&run->pins, ASPECT_USER) ? PINNED_ID : 0,
                                       .trusts_owners_beside_root = true};
    for (int sorts = 0; sorts < 2 && check->result.differing.count; sorts++) {
        tree files = {0};
        vec_each(name, &check->result.differing)
            tree_add(&files, path_join(run->roots.source, *name));
        options.keeps_order = !sorts;
        archives_rewrite(&options, &files);
        check->result = subjects_compare(&check->theirs, run->roots.source, run->start);
    }
}

static bool build_here(struct check *check)
{
    struct run *run = &check->run;
    int status = 0;
    check->tools = deviations_of_machine(&check->theirs);
    mention_tools(check);
    bool is_built = run_execute(run, &status) && check_status(check, status);
    const char *why = text_format("%s", error_text());
    if (is_built)
        check->result = subjects_compare(&check->theirs, run->roots.source, run->start);
    if (is_built && check->theirs.version == 1 && pins_have(&run->pins, ASPECT_ARCHIVES))
        repack_as_version_1(check);
    if (is_built && has_matched(check) && !check->options->json)
        return true;
    events_collect(&run->events);
    run->events.of[EVENT_NO_ARTIFACT].count = 0;
    fputs(verdict_text(&run->events, &run->pins, true), stderr);
    if (!record_tools(&check->ours, run, &check->theirs.tools, &check->others))
        return false;
    deviations_add_used(&check->tools, &check->theirs, &check->ours, is_built);
    check->call = deviations_of_call(&check->theirs, &check->ours, false);
    check->knows_tools = check->theirs.version > 1;
    return is_built || fail("%s", why);
}

static void find_made_instead(struct check *check)
{
    const char *root = check->run.roots.source;
    strings directories = {0}, subjects = {0};
    vec_each(subject, &check->theirs.artifacts)
        vec_push(&subjects, subject->name);
    vec_each(name, &check->result.missing)
        strings_add_once(&directories, path_directory(*name));
    vec_each(directory, &directories) {
        strings names = {0};
        file_list(path_join(root, *directory), &names);
        vec_each(name, &names) {
            const char *made = path_normal(path_join(*directory, *name)),
                       *path = subjects_file_inside(root, made);
            if (path && artifacts_is_new(&check->run, path) && !strings_contain(&subjects, made))
                vec_push(&check->made_instead, made);
        }
    }
}

static bool judge(struct check *check)
{
    if (!prepare(check) || !(check->options->tools.count ? build_in_root(check) : build_here(check)))
        return false;
    if (check->options->tools.count)
        check->result = subjects_compare(&check->theirs, check->run.roots.source, check->run.start);
    find_made_instead(check);
    return true;
}

enum outcome against_run(const struct verify_options *options)
{
    struct check check = {.options = options};
    process_defer_signals();
    if (!judge(&check))
        check.error = text_format("%s", error_text());
    if (options->json)
        check_print_json(&check);
    else if (!process_interrupted())
        check_print_text(&check);
    fflush(stdout);
    if (check.error && !process_interrupted())
        fprintf(stderr, "rbpath: %s\n", text_printable(check.error));
    run_end(&check.run, options->keep);
    if (check.error)
        return OUTCOME_ERROR;
    return has_matched(&check) ? OUTCOME_CLEAN : OUTCOME_FINDINGS;
}
