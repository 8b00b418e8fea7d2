#include "release/publish.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/log.h"
#include "release/record.h"
#include "release/root.h"
#include "release/statement.h"
#include "release/subjects.h"
#include "release/tools/pack.h"
#include "release/tools/tools.h"
#include "run/artifacts.h"
#include "run/run.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct publication {
    struct run run;
    struct release release;
    const char *record, *tools; /* Full paths. */
    struct replacement archive;
    strings others; /* What the build read besides its source and its packed tools. */
};

/* The run changes directory, and looks for these in the tree by their physical names. */
static const char *full_path(const char *name)
{
    const char *directory = path_physical(path_directory(name));
    return directory ? path_join(directory, path_base(name))
                     : path_normal(path_join(path_working_directory(), name));
}

static bool check_output(const char *option, const char *path)
{
    if (access(path_directory(path), W_OK) != 0 && errno != ENOENT)
        return fail_errno("%s %s", option, path);
    return !path_is_directory(path) || fail("%s %s: it is a directory", option, path);
}

static bool check_request(const struct publication *all)
{
    const struct run *run = &all->run;
    if (!run->original.source || !run->here)
        return fail("--record needs a source root; name it with --root");
    if (!run->globs.count)
        return fail("--record needs to know what is shipped; name that with --artifact");
    if (!text_among(run->pins.place, ROOTS_PINNED_PLACE " " ROOTS_FIRST_PLACE))
        return fail("a record cannot name a place to mount over; use --pin path in place of --at");
    if (!check_output("--record", all->record))
        return false;
    if (!all->tools)
        return true;
    if (text_equal(all->record, all->tools))
        return fail("--record and --tools name the same file");
    return check_output("--tools", all->tools) && pack_check_name(all->tools) && root_check(&all->release);
}

static void explain_failed_proof(const struct publication *all, const struct root_build *build, int status,
                                 const struct subjects_result *result)
{
    enum { MOST_SHOWN = 10 };
    const strings *wrong = result->differing.count ? &result->differing : &result->missing;
    if (status != 0)
        fprintf(
            stderr,
            "rbpath: with only its tools, no network and an empty home, the build fails; its log ends:\n%s",
            log_tail(file_descriptor_name(build->log)));
    else
        fprintf(stderr,
                "rbpath: with only its tools, no network and an empty home, the build gives another %s\n",
                text_printable(wrong->at[0]));
    if (all->others.count)
        fprintf(stderr, "rbpath: the first build also read %s that no record may hold:\n",
                text_counted(all->others.count, "file"));
    for (size_t i = 0; i < all->others.count && i < MOST_SHOWN; i++)
        fprintf(stderr, "  %s\n", text_printable(all->others.at[i]));
    if (all->others.count > MOST_SHOWN)
        fprintf(stderr, "  and %zu more\n", all->others.count - MOST_SHOWN);
    if (all->others.count)
        fputs("rbpath: cure: move what the release needs into the tree, or name directories of tools, such "
              "as ~/.cargo or "
              "~/go/pkg/mod, in " TOOL_DIRECTORIES_VARIABLE "\n",
              stderr);
    fputs("rbpath: the network, /sys, the real clock or a random number would do this too; so would a "
          "variable that is "
          "not recorded, which you can give in the command, as in '-- env VERSION=1.2 make'\n",
          stderr);
}

static bool build_in_root(const struct publication *all, struct clean_copy *copy)
{
    const struct run *run = &all->run;
    struct copy_order order = run->order, asked = subjects_order_copy(&all->release, order.root);
    struct root_build build = {
        &all->release, copy, run->here, run->request->command, .is_proof = true, .log = file_temporary()};
    int status = 0;
    order.left_out = asked.left_out;
    strings_append(&order.left_out, &run->request->outputs);
    vec_push(&build.sources, file_descriptor_name(all->archive.descriptor));
    if (isatty(STDERR_FILENO))
        fputs("rbpath: building again, in a root that holds only the tools\n", stderr);
    if (build.log < 0 || !clean_copy_make(copy, &order) || !root_lay_out(&build))
        return false;
    struct timespec start = file_clock_past_now();
    if (!root_run(&build, &status) || process_interrupted())
        return false;
    struct subjects_result result = subjects_compare(&all->release, copy->root, start);
    if (status == 0 && !result.differing.count && !result.missing.count)
        return true;
    explain_failed_proof(all, &build, status, &result);
    return fail("no record and no tools are written, since the tools alone do not give this release");
}

/* The root is made from the archive itself, so that is what is proved. */
static bool prove(struct publication *all)
{
    struct clean_copy copy = {0};
    if (!all->run.pins.copy)
        return fail("--tools cannot make a second copy inside a clean one");
    if (!file_make_directories(path_directory(all->tools)) ||
        !replace_prepare(&all->archive, all->tools, all->tools, &(pieces){0}))
        return false;
    bool is_proved =
        pack_tools(&all->release, all->tools, all->archive.descriptor) && build_in_root(all, &copy);
    slot_release(&copy.slot, false);
    return is_proved;
}

static bool write_all(struct publication *all)
{
    const struct run *run = &all->run;
    if (!record_artifacts(&all->release, run) ||
        !record_tools(&all->release, run, &(struct toolset){0}, &all->others) ||
        (all->tools && !prove(all)) || (run->pins.copy && !artifacts_deliver(run)))
        return false;
    if (all->tools && !replace_commit(&all->archive, &(strings){0}))
        return false;
    if (!file_make_directories(path_directory(all->record)) ||
        !replace_file(all->record, span_of(statement_text(&all->release))))
        return false;
    vec_each(path, &run->request->outputs)
        if (path_inside(*path, run->original.source))
            artifacts_give_to_owner(run, *path);
    return true;
}

static bool start(struct publication *all, const struct run_request *request)
{
    if (!run_plan(&all->run, request))
        return false;
    if (all->run.original.source)
        record_begin(&all->release, &all->run);
    return check_request(all) && run_prepare(&all->run) && record_source(&all->release, &all->run);
}

int publish_release(struct run_request *request, const char *record, const char *tools)
{
    struct publication all = {
        .record = full_path(record), .tools = tools ? full_path(tools) : NULL, .archive.descriptor = -1};
    int status = W_EXITCODE(OUTCOME_ERROR, 0);
    vec_push(&request->outputs, all.record);
    if (tools)
        vec_push(&request->outputs, all.tools);
    bool has_started = start(&all, request) && run_execute(&all.run, &status);
    if (has_started)
        status = run_judge(&all.run, status);
    if (!has_started || (status == 0 && !write_all(&all))) {
        error_print("rbpath");
        status = status ? status : W_EXITCODE(OUTCOME_ERROR, 0);
    }
    replace_abandon(&all.archive);
    run_end(&all.run, has_started && status != 0);
    return status;
}
