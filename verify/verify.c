#include "verify/verify.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "verify/preparation.h"
#include "verify/verdict.h"

#include <stdio.h>
#include <unistd.h>

struct verification {
    const struct verify_options *options;
    struct roots roots;
    const strings *globs;
    struct rebuilder rebuilder;
    struct rebuild builds[2];
    struct comparison comparison;
};

static bool prepare(struct verification *run)
{
    const struct verify_options *options = run->options;
    struct variations *machine = &run->rebuilder.machine;
    aspect_set wanted = options->varied;
    if (!wanted)
        wanted = 1U << ASPECT_PATH;
    if (!roots_find(&run->roots, &(struct mentions){0}))
        return false;
    if (!options->artifacts.count)
        run->globs = &run->roots.settings.artifacts;
    if (!preparation_make(&run->rebuilder, &run->roots, run->roots.source, &options->siblings))
        return false;
    variations_prepare(machine, wanted);
    if (machine->possible)
        return true;
    enum aspect first = (enum aspect)__builtin_ctz(wanted);
    return fail("cannot vary %s here: %s", aspects[first].name, machine->obstacles[first]);
}

static bool build_and_compare(struct verification *run)
{
    struct rebuilder *rebuilder = &run->rebuilder;
    aspect_set varied = rebuilder->machine.possible;
    if (!rebuild_run(rebuilder, NULL, 0, &run->builds[0]))
        return false;
    if (!rebuild_run(rebuilder, &run->builds[0], varied, &run->builds[1]))
        return fail("%s, though only once it was varied (%s)", error_text(), aspects_text(varied, ", "));
    const char *changed = rebuild_original_change(&rebuilder->original);
    if (changed)
        fprintf(stderr,
                "rbpath: warning: %s changed during the builds; a file in the tree may name the original\n",
                text_printable(changed));
    if (!compare_builds(run->builds, rebuilder->original.root, run->globs, &run->comparison))
        return false;
    if (run->comparison.differences.count)
        return true;
    return preparation_check_stale(rebuilder, &run->builds[0], run->globs);
}

static void report(const struct verification *run, const struct verdict *verdict)
{
    const struct buffer *tail = &run->rebuilder.log_tail;
    if (verdict->error && tail->size)
        fprintf(stderr, "rbpath: %s; its log ends:\n%s", text_printable(verdict->error), tail->data);
    else if (verdict->error)
        fprintf(stderr, "rbpath: %s\n", text_printable(verdict->error));
    if (run->options->json)
        verdict_print_json(verdict);
    else if (!verdict->error)
        verdict_print_text(verdict);
    if (verdict->kept.count)
        fprintf(stderr, "rbpath: kept %s\n", strings_command(&verdict->kept));
}

enum outcome verify_run(const struct verify_options *options)
{
    struct verification run = {options, .globs = &options->artifacts, .rebuilder.command = options->command};
    struct verdict verdict = {&run.comparison, &run.rebuilder.machine, .settings = &run.roots.settings};
    struct cure cure = {0};
    process_defer_signals();
    if (!prepare(&run) || !build_and_compare(&run))
        verdict.error = text_format("%s", error_text());
    if (!verdict.error && run.comparison.differences.count && !options->wants_no_cure) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "%zu of %zu files differ; now for the cure, which --no-cure leaves out\n",
                    run.comparison.differences.count, run.comparison.compared);
        cure_find(&run.rebuilder, run.builds, run.globs, &run.comparison, &cure);
        verdict.cure = &cure;
    }
    for (int side = 0; side < 2 && options->keep && run.builds[side].root; side++)
        vec_push(&verdict.kept, run.builds[side].stored);
    if (!verdict.kept.count) {
        variations_release(&run.rebuilder.machine);
        if (run.rebuilder.scratch)
            file_remove_tree(run.rebuilder.scratch);
    }
    if (process_interrupted())
        return OUTCOME_ERROR;
    report(&run, &verdict);
    if (verdict.error)
        return OUTCOME_ERROR;
    if (run.comparison.differences.count)
        return OUTCOME_FINDINGS;
    return OUTCOME_CLEAN;
}
