#include "run/run.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/project/evidence.h"
#include "run/artifacts.h"
#include "run/closing_check.h"
#include "run/environment.h"
#include "run/keeper.h"
#include "run/lookups.h"
#include "wrappers/drivers.h"
#include "wrappers/pinned/programs.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static bool choose_pins(struct run *run)
{
    const struct run_request *request = run->request;
    struct settings settings = run->original.settings;
    strings words = strings_split(request->outputs.count ? "source" : "", " ");
    strings_append(&words, &settings.pins);
    settings.pins = request->rebuilds ? (strings){0} : words;
    return pins_choose(&settings, &request->pins, &run->pins.set);
}

static bool find_epoch(struct run *run)
{
    aspect_set dated = run->pins.set & aspects_that_need(NEEDS_EPOCH);
    if (run->request->rebuilds)
        run->pins.epoch.seconds = run->request->rebuilds->epoch;
    else if (dated && !epoch_find(run->original.source, &run->pins.epoch))
        return pins_refuse(&run->pins, dated);
    return true;
}

bool run_plan(struct run *run, const struct run_request *request)
{
    *run = (struct run){request, .pins.place = path_normal(text_or(request->place, ROOTS_PINNED_PLACE))};
    /* RBCC_DISABLE must work even when other settings are broken, unless a pin needs them. */
    if (!roots_find(&run->original, &(struct mentions){0})) {
        run->roots = run->original = (struct roots){.settings.disable = true};
        return settings_disabled() && !request->pins.count && !getenv("RBCC_PIN") &&
               !request->outputs.count && !request->rebuilds;
    }
    run->roots = run->original;
    run->globs = request->artifacts.count ? request->artifacts : run->roots.settings.artifacts;
    if (run->original.source && path_physical("."))
        run->here = path_relative(path_physical("."), run->original.source);
    return choose_pins(run) && find_epoch(run);
}

/* git keeps no empty directory, but a build may count on one that its artifacts go into. */
static strings empty_directories(const struct run *run)
{
    strings found = {0};
    vec_each(glob, &run->globs) {
        const char *name = path_normal(path_directory(text_copy(*glob, strcspn(*glob, "*?[{\\"))));
        strings entries = {0};
        if (*name != '.' && *name != '/' && file_list(path_join(run->original.source, name), &entries) &&
            !entries.count)
            vec_push(&found, name);
    }
    return found;
}

static bool order_copy(struct run *run, const char *tree)
{
    struct copy_order *order = &run->order;
    if (run->request->rebuilds)
        *order = *run->request->rebuilds;
    else if (!run->globs.count)
        return fail("only the artifacts come back from a clean copy; name them with --artifact");
    else
        *order = (struct copy_order){.epoch = run->pins.epoch.seconds,
                                     .inputs = run->original.settings.inputs,
                                     .directories = empty_directories(run),
                                     .left_out = run->request->outputs};
    order->tree = tree;
    order->root = run->original.source;
    order->place = run->pins.place;
    if (!run->here || !path_inside(path_normal(path_join(order->root, run->here)), tree))
        return fail("run it inside the source tree, of which the build gets a copy");
    if (*order->place != '/' || text_equal(path_directory(order->place), "/"))
        return fail("--at %s: expected an absolute path at least two deep, such as " ROOTS_PINNED_PLACE,
                    order->place);
    if (pins_need_copy_in_place(&run->pins))
        order->site = COPY_IN_PLACE;
    else
        order->site = pins_have(&run->pins, ASPECT_PATH) ? COPY_MOUNTED : COPY_APART;
    order->is_for_builder = order->site == COPY_IN_PLACE && pins_have(&run->pins, ASPECT_USER);
    return true;
}

static void mention(const char *lead, const strings *names)
{
    if (names->count)
        fprintf(stderr, "rbpath: %s: %s%s\n", lead, text_printable(names->at[0]),
                names->count > 1 ? text_format(", and %zu more", names->count - 1) : "");
}

/* From here on, the copy is this process's source tree. A working directory that git does not track is made.
 */
static bool enter_copy(struct run *run)
{
    const char *here = path_normal(path_join(run->copy.root, run->here));
    mention("the copy takes along what is not committed", &run->copy.written.edits);
    mention("the copy lacks a submodule or a large file that this checkout has not fetched",
            &run->copy.written.absent);
    if (chdir(here) != 0)
        return fail_errno("%s", here);
    setenv("PWD", here, 1);
    setenv("RBCC_ROOT", run->copy.root, 1);
    run->pins.copy = &run->copy;
    return roots_find(&run->roots, &(struct mentions){0});
}

static bool make_copy(struct run *run)
{
    if (!run->original.source)
        return fail("there is no source root, and /, $HOME and /tmp are never guessed; name it with --root");
    const char *tree = evidence_outermost_checkout(run->original.source);
    if (!run->request->rebuilds && text_equal(tree, run->pins.place) && clean_copy_is(tree))
        return true;
    if (!order_copy(run, tree))
        return false;
    if (!text_after(run->here, ".."))
        vec_push(&run->order.directories, run->here);
    return clean_copy_make(&run->copy, &run->order) && enter_copy(run);
}

bool run_prepare(struct run *run)
{
    const struct run_request *request = run->request;
    bool copies = request->rebuilds || pins_have(&run->pins, ASPECT_SOURCE);
    if (copies && !make_copy(run))
        return request->rebuilds ? false : pins_refuse(&run->pins, 1U << ASPECT_SOURCE);
    run->pins.notes_files = request->outputs.count || run->pins.copy;
    if (!pins_plan(&run->pins, &run->roots) || !events_open(&run->events))
        return false;
    epoch_mention_fallback(&run->pins.epoch);
    run->start = file_clock_past_now();
    if (pins_have(&run->pins, ASPECT_ARCHIVES))
        run->pins.terms.start = run->start;
    return true;
}

static bool wrap_tools(struct command *command, const struct pins *pins)
{
    struct roots roots;
    if (settings_disabled())
        return true;
    return roots_find(&roots, &(struct mentions){0}) &&
           environment_prepare(drivers, &roots, pins_have(pins, ASPECT_CLOCK) && roots.maps_to_itself,
                               &command->words);
}

static uint32_t classify(const char *name)
{
    return programs_kind(drivers, name);
}

static void look_at_products(struct run *run)
{
    if (run->globs.count && run->roots.source)
        artifacts_find(run);
    if (pins_have(&run->pins, ASPECT_ARCHIVES))
        artifacts_pin(run);
    if (!run->request->rebuilds && !run->request->refusals && !process_interrupted())
        closing_check_run(run);
}

bool run_execute(struct run *run, int *status)
{
    int log = run->request->log;
    struct keeper_job job = {&run->pins, &run->events, classify, wrap_tools, {.output = log, .errors = log}};
    strings_append(&job.command.words, &run->request->command);
    if (log)
        job.command.input = file_in_memory(span_of(""));
    if (pins_have(&run->pins, ASPECT_PATH))
        environment_forget_guesses();
    if (!keeper_run(&job, status))
        return false;
    events_collect(&run->events);
    if (*status == 0 && (!run->roots.settings.disable || run->pins.set || run->pins.notes_files))
        look_at_products(run);
    if (run->pins.copy)
        lookups_judge(run);
    events_collect(&run->events);
    run->verdict = verdict_of(&run->events, &run->pins);
    return true;
}

int run_judge(const struct run *run, int status)
{
    fputs(verdict_text(&run->events, &run->pins, run->globs.count), stderr);
    if (run->pins.set && WIFEXITED(status) && status != 0)
        fprintf(stderr,
                "rbpath: the build failed under pins; if it works without one of them, add --pin -WORD to "
                "leave that out%s%s\n",
                run->pins.copy ? "; with --pin -source it has the checkout's own files, branches and remotes"
                               : "",
                run->pins.terms.asked & TERM_WAS_ROOT
                    ? "; it is not root here, so for that use fakeroot or --pin -user"
                    : "");
    if (status != 0)
        return status;
    if (process_interrupted())
        return W_EXITCODE(OUTCOME_ERROR, 0);
    if (run->verdict != VERDICT_CLEAN && run->original.settings.strict && !run->request->refusals) {
        fputs("rbpath: the run fails, because RBCC_STRICT is set\n", stderr);
        return W_EXITCODE(OUTCOME_FINDINGS, 0);
    }
    if (run->verdict != VERDICT_FAILED || !(run->request->outputs.count || run->pins.copy))
        return 0;
    fprintf(stderr, "rbpath: %s %s\n",
            run->request->outputs.count ? "no record is written" : "no artifact comes back",
            run->events.of[EVENT_NO_ARTIFACT].count ? "without every artifact"
                                                    : "over a pin that has failed");
    return W_EXITCODE(OUTCOME_ERROR, 0);
}

void run_end(const struct run *run, bool keeps_copy)
{
    if (keeps_copy && run->pins.copy)
        fprintf(stderr, "rbpath: the clean copy stays in %s until the next run\n",
                text_quoted(run->copy.tree));
    slot_release(&run->copy.slot, keeps_copy && run->pins.copy);
}

int run_build(const struct run_request *request)
{
    struct run run = {0};
    int status = W_EXITCODE(OUTCOME_ERROR, 0);
    bool has_started = run_plan(&run, request) && run_prepare(&run) && run_execute(&run, &status);
    if (has_started)
        status = run_judge(&run, status);
    else if (request->refusals)
        dprintf(request->refusals, "%s", error_text());
    if (!has_started || (status == 0 && run.pins.copy && !artifacts_deliver(&run))) {
        error_print("rbpath");
        status = status ? status : W_EXITCODE(OUTCOME_ERROR, 0);
    }
    run_end(&run, has_started && status != 0);
    return status;
}
