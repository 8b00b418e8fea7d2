#include "wrappers/cc/run.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/log.h"
#include "wrappers/cc/finish.h"
#include "wrappers/cc/names/by_products.h"
#include "wrappers/cc/names/leaks.h"
#include "wrappers/cc/names/messages.h"
#include "wrappers/cc/names/move.h"
#include "wrappers/cc/pgo/notes.h"
#include "wrappers/cc/pgo/replay.h"
#include "wrappers/cc/pgo/training.h"
#include "wrappers/output/explain.h"
#include "wrappers/output/watch.h"

#include <sys/wait.h>
#include <unistd.h>

/* One run of the compiler. */
struct run {
    struct invocation invocation;
    struct by_products *by_products; /* NULL if no name is respelled. */
    struct replay *replay;
    struct training *training;
    int reads; /* The list for move_was_noticed. */

    bool counts_differ; /* The profile does not fit the names of this plan, so nothing was compiled. */
    int status;
    struct buffer messages, printed;
    strings written;
};

static void log_command(const struct call *call, const struct command *command)
{
    if (call->roots.settings.log)
        log_line(call->roots.settings.log, "run: %s", strings_command(&command->words));
}

bool run_by_exec(const struct call *call, const struct plan *plan)
{
    struct invocation invocation;
    struct command command;
    if (!invocation_start(&invocation, call, plan) || !invocation_command(&invocation, &command))
        return false;
    log_command(call, &command);
    return process_exec(&command);
}

/* Completes the command. Nothing in the build directory changes yet. */
static bool prepare(struct run *run, const struct call *call, const struct plan *plan)
{
    struct invocation *invocation = &run->invocation;
    const struct facts *facts = &plan->facts;
    bool trains = plan_has(plan, METHOD_PROFILE) && !facts->uses_profile;
    if (!invocation_start(invocation, call, plan))
        return false;
    if (plan->doubts & DOUBT_DIRECTORY &&
        (run->reads = move_list_reads(call, &invocation->after, &invocation->environment)) < 0)
        return false;
    if (trains && !(run->training = training_new(call, &invocation->environment)))
        return false;
    if (plan_has(plan, METHOD_PROFILE) && facts->uses_profile) {
        run->replay = replay_new(call, facts->makes_code && !facts->is_probe);
        if (facts->is_clang && !replay_for_clang(run->replay, &invocation->line, &invocation->after))
            return false;
    }
    if (!plan_implies(plan, EFFECT_RESPELLS) &&
        !(plan_has(plan, METHOD_HIDE_DIRECTORY) && facts->has_by_products))
        return true;
    strings added = {0};
    strings_append(&added, &invocation->before);
    strings_append(&added, &invocation->after);
    run->by_products =
        by_products_expect(&invocation->spelling, invocation->output, &added, &invocation->environment);
    return run->by_products;
}

static bool prints_output(const struct run *run)
{
    if (!cmdline_is_stdout(cmdline_product(&run->invocation.call->line)))
        return false;
    return !run->invocation.plan->facts.links;
}

static bool captures_messages(const struct run *run)
{
    return run->by_products || plan_has(run->invocation.plan, METHOD_RETRY);
}

static bool captures_stdout(const struct run *run)
{
    const struct plan *plan = run->invocation.plan;
    if (plan->facts.writes_stream)
        return false;
    if (captures_messages(run))
        return true;
    if (!prints_output(run))
        return false;
    return plan_has(plan, METHOD_CHECK);
}

static bool start_compiler(struct run *run)
{
    struct command command;
    if (!invocation_command(&run->invocation, &command))
        return false;
    command.captures_errors = captures_messages(run);
    if (command.captures_errors)
        command.captured = &run->messages;
    else
        command.captured = NULL;
    if (captures_stdout(run) && (command.output = file_in_memory(span_of(""))) < 0)
        return false;
    log_command(run->invocation.call, &command);
    bool done = process_run(&command, &run->status);
    if (!command.output)
        return done;
    done = done && file_read_back(command.output, &run->printed);
    close(command.output);
    return done;
}

/* Only gcc knows its numbers for this compile's functions, so it first runs for its notes alone. */
static bool write_notes(const void *context, const char *options, int *status)
{
    struct invocation notes = ((const struct run *)context)->invocation;
    struct command command;
    notes.line = cmdline_copy(&notes.line);
    vec_each(argument, &notes.line.arguments)
        argument->dropped |=
            argument->meaning == MEANS_DEPENDENCY_FILE || argument->meaning == MEANS_DEPENDENCY_OPTION;
    notes.after = (strings){0};
    strings_append(&notes.after, &((const struct run *)context)->invocation.after);
    strings_add_words(&notes.after, options);
    if (!invocation_command(&notes, &command))
        return false;
    strings_add_words(&command.environment, "DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES");
    log_command(notes.call, &command);
    *status = 0;
    if (process_gather(&command, &(struct buffer){0}, status))
        return true;
    return *status != 0;
}

static bool compile(struct run *run)
{
    const struct invocation *invocation = &run->invocation;
    const struct facts *facts = &invocation->plan->facts;
    if (facts->has_foreign_counts && !facts->is_second_try && !facts->reads_stream &&
        plan_implies(invocation->plan, EFFECT_RESPELLS)) {
        run->counts_differ = !replay_own_counts_fit(invocation->call, write_notes, run);
        if (run->counts_differ)
            return true;
    }
    strings outputs = cmdline_outputs(&invocation->call->line);
    struct watch *watch = watch_start(&outputs);
    bool replays_gcc = run->replay && invocation->plan->facts.is_gcc;
    bool done = (!run->training || training_begin(run->training)) &&
                (!replays_gcc || replay_for_gcc(run->replay, write_notes, run)) && start_compiler(run);
    run->written = watch_written(watch);
    if (run->training)
        training_end(run->training, done && run->status == 0);
    if (run->replay && !replay_end(run->replay, done && run->status == 0))
        return false;
    return done;
}

static bool holds_lambda(const struct run *run)
{
    const struct call *call = run->invocation.call;
    bool holds = leaks_in_type_name(call, buffer_span(&run->printed));
    vec_each(path, &run->written) {
        struct span output;
        if (!file_map(*path, &output))
            continue;
        holds |= leaks_in_type_name(call, output);
        file_unmap(output);
    }
    return holds;
}

static const char failed_under_other_names[] = "the compile fails, and the mapped names may be the cause";

/* Why the second plan must run instead, or NULL. */
static const char *objection(const struct run *run)
{
    const struct invocation *invocation = &run->invocation;
    const struct plan *plan = invocation->plan;
    if (process_interrupted() || !WIFEXITED(run->status))
        return NULL;
    if (run->counts_differ)
        return "the profile does not know the functions under these names";
    if (plan->doubts & DOUBT_DIRECTORY &&
        move_was_noticed(&invocation->spelling, run->reads, run->status, buffer_span(&run->messages)))
        return "inline assembly may look for files in the working directory";
    /* Rows have moved, so only the source itself gives errors with the right lines. */
    if (plan->doubts & DOUBT_SORTING && invocation->spelling.scratch && !invocation->unsorted &&
        run->status != 0)
        return "the source does not compile with its tables sorted";
    if (plan->doubts & DOUBT_FAILURE && run->status != 0)
        return failed_under_other_names;
    if (plan->doubts & DOUBT_LAMBDAS && run->status == 0 && holds_lambda(run))
        return "the output holds the place of a lambda";
    return NULL;
}

/* Gives the caller what the compiler made, also after it failed. */
static bool deliver(struct run *run, struct shortfalls *shortfalls)
{
    const struct invocation *invocation = &run->invocation;
    const struct plan *plan = invocation->plan;
    struct span printed = buffer_span(&run->printed);
    if (prints_output(run) && printed.size)
        printed = finish_printed(invocation, printed, shortfalls);
    else if (run->by_products)
        printed = by_products_restore_stdout(run->by_products, printed);
    /* A closed stream is no error to a compiler either. */
    file_write_descriptor(STDERR_FILENO,
                          messages_restore(&invocation->spelling, buffer_span(&run->messages)));
    if (!file_write_descriptor(STDOUT_FILENO, printed))
        return fail_in("stdout");
    if (run->by_products && !by_products_restore(run->by_products))
        return false;
    if (plan->facts.covers && run->status == 0 && !notes_restore(invocation->call))
        return false;
    if (invocation->unsorted)
        shortfalls_add(shortfalls, "tables not sorted: %s", invocation->unsorted);
    else if (plan->facts.has_tables && plan->obstacle && !plan->facts.covers)
        shortfalls_add(shortfalls, "tables not sorted: %s", plan->obstacle);
    if (process_interrupted() || WIFSIGNALED(run->status))
        return true;
    return finish_files(invocation, &run->written, shortfalls);
}

static void release(const struct run *run)
{
    spelling_end(&run->invocation.spelling);
    if (run->by_products)
        by_products_close(run->by_products);
    if (run->reads > 0)
        close(run->reads);
}

bool run_as_parent(const struct call *call, const struct plan *plan, struct shortfalls *shortfalls,
                   strings *written, int *status)
{
    struct run run = {0};
    bool done = prepare(&run, call, plan) && compile(&run);
    const char *why = done ? objection(&run) : NULL;
    if (done && !why)
        done = deliver(&run, shortfalls);
    release(&run);
    *status = run.status;
    if (!why) {
        strings_append(written, &run.written);
        return done;
    }
    log_line(call->roots.settings.log, "again: %s", why);
    if (plan_has(plan, METHOD_SORT) && why != failed_under_other_names)
        shortfalls_add(shortfalls, "tables not sorted: %s", why);
    vec_each(path, &run.written)
        unlink(*path);
    struct plan second;
    if (why == failed_under_other_names)
        second = plan_after_failure(plan);
    else
        second = plan_second(plan);
    return run_as_parent(call, &second, shortfalls, written, status);
}

bool run_explain(const struct call *call, const struct plan *plan)
{
    struct run run = {0};
    struct command command;
    bool done = prepare(&run, call, plan) && invocation_command(&run.invocation, &command);
    if (done)
        explain_command(&command, &run.invocation.spelling.aliases);
    release(&run);
    return done;
}
