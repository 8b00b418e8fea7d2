#include "verify/verify.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/roots.h"
#include "verify/blame.h"
#include "verify/summary.h"

#include <unistd.h>

static void print_json(const struct comparison *comparison, const struct variations *machine,
                       const strings *kept, const char *error)
{
    json_t *obstacles = json_object();
    strings varied = aspects_names(machine->possible);
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (machine->obstacles[each])
            json_object_set_new(obstacles, aspects[each].name, report_string(machine->obstacles[each]));
    report_print_json(json_pack("{si sb sI so so so so so so}", "version", REPORT_JSON_VERSION, "identical",
                                !error && !comparison->differences.count, "files",
                                (json_int_t)comparison->compared, "varied", summary_strings_json(&varied),
                                "not_varied", obstacles, "differences", summary_differences_json(comparison),
                                "profile_changes", summary_strings_json(&comparison->profile_changes),
                                "trees", summary_strings_json(kept), "error", report_string(error)));
}

static void print_variations(const struct variations *machine)
{
    strings varied = aspects_names(machine->possible);
    printf("varied: %s\n", strings_join(&varied, ", "));
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (machine->obstacles[each])
            printf("not varied: %s, because %s\n", aspects[each].name,
                   text_printable(machine->obstacles[each]));
}

static void print_text(const struct comparison *comparison, const struct variations *machine)
{
    summary_print_differences(comparison);
    if (comparison->profile_changes.count)
        printf("the training profiles differ\n  %s\n  see all: run with --keep, then 'rbpath profile diff' "
               "on the two trees\n"
               "  unless RBCC_PROFILE replays one from 'rbpath profile record', the programs agree only by "
               "luck\n",
               text_printable(comparison->profile_changes.at[0]));
    print_variations(machine);
    if (comparison->differences.count)
        printf("%zu of %zu files differ\n", comparison->differences.count, comparison->compared);
    else
        printf("identical: %zu file%s\n", comparison->compared, text_plural(comparison->compared));
    if (comparison->bookkeeping)
        fprintf(
            stderr,
            "rbpath: %zu more are the build system's own, and were not compared; --artifact selects any\n",
            comparison->bookkeeping);
}

static bool add_sibling(struct original *original, const char *given)
{
    const char *sibling = path_physical(given), *parent = path_directory(original->root);
    if (!sibling)
        return fail_errno("--with %s", given);
    if (!text_equal(path_directory(sibling), parent) || text_equal(sibling, original->root))
        return fail("--with %s: expected a directory beside the source root, in %s", given, parent);
    strings_add_once(&original->siblings, sibling);
    return true;
}

static bool find_original(struct original *original, const strings *siblings)
{
    struct roots roots;
    const char *here = path_physical(".");
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    if (!roots.source || !here || !path_inside(here, roots.source))
        return fail("run it inside the source tree, or name that with RBCC_ROOT");
    *original = (struct original){roots.source, path_inside(here, roots.source), .names = {0}};
    vec_each(rule, &roots.rules)
        if (rule->from[0] == '/' && path_same_file(rule->from, roots.source))
            vec_push(&original->names, rule->from);
    strings_add_once(&original->names, roots.source);
    vec_each(sibling, siblings)
        if (!add_sibling(original, *sibling))
            return false;
    strings left_out = {0};
    if (!rebuild_list_original(original, &left_out))
        return false;
    vec_each(directory, &left_out)
        fprintf(stderr, "rbpath: not copying %s, a configured build directory\n", text_printable(*directory));
    return true;
}

static bool make_scratch(struct rebuilder *rebuilder)
{
    const char *scratch = file_temporary_directory();
    if (!scratch)
        return false;
    rebuilder->scratch = path_physical(scratch);
    if (path_inside(rebuilder->scratch, rebuilder->original.root))
        return fail("TMPDIR is inside the source tree; point it elsewhere");
    return true;
}

static bool prepare(struct rebuilder *rebuilder, const struct verify_options *options)
{
    struct variations *machine = &rebuilder->machine;
    aspect_set wanted;
    if (options->varied)
        wanted = options->varied;
    else
        wanted = 1U << ASPECT_PATH;
    if (!find_original(&rebuilder->original, &options->siblings))
        return false;
    if (!make_scratch(rebuilder))
        return false;
    rebuilder->shares_places = options->varied != 0;
    variations_prepare(machine, wanted, rebuilder->scratch, rebuilder->original.size);
    if (machine->possible)
        return true;
    enum aspect first = (enum aspect)__builtin_ctz(wanted);
    return fail("cannot vary %s here: %s", aspects[first].name, machine->obstacles[first]);
}

static bool build_twice(struct rebuilder *rebuilder, struct rebuild builds[2])
{
    for (int side = 0; side < 2; side++) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "building %d of 2\n", side + 1);
        if (side == 0 && !rebuild_run(rebuilder, NULL, 0, &builds[0]))
            return false;
        if (side != 1)
            continue;
        if (!rebuild_run(rebuilder, &builds[0], rebuilder->machine.possible, &builds[1])) {
            strings varied = aspects_names(rebuilder->machine.possible);
            return fail("%s, though only once it was varied (%s)", error_text(), strings_join(&varied, ", "));
        }
    }
    const char *changed = rebuild_original_change(&rebuilder->original);
    if (changed)
        fprintf(stderr,
                "rbpath: warning: %s changed during the builds; a file in the tree may name the original\n",
                text_printable(changed));
    if (builds[0].prebuilt.count)
        fprintf(stderr,
                "rbpath: warning: %s and %zu more were already built, and are not compared; start from a "
                "clean tree\n",
                text_printable(builds[0].prebuilt.at[0]), builds[0].prebuilt.count - 1);
    return true;
}

static void report(const struct verify_options *options, const struct rebuilder *rebuilder,
                   const struct comparison *comparison, const strings *kept, const char *error)
{
    if (error)
        fprintf(stderr, "rbpath: %s%s\n%s", text_printable(error),
                rebuilder->log_tail.size ? "; its log ends:" : "", buffer_string(&rebuilder->log_tail));
    if (options->json)
        print_json(comparison, &rebuilder->machine, kept, error);
    else if (!error)
        print_text(comparison, &rebuilder->machine);
    if (kept->count)
        fprintf(stderr, "rbpath: kept %s\n", strings_command(kept));
}

enum outcome verify_run(const struct verify_options *options)
{
    struct rebuilder rebuilder = {.command = options->command};
    struct rebuild builds[2] = {{0}};
    struct comparison comparison = {0};
    strings kept = {0};
    const char *error = NULL;
    process_defer_signals();
    if (!prepare(&rebuilder, options) || !build_twice(&rebuilder, builds) ||
        !compare_builds(builds, &options->artifacts, &comparison))
        error = text_format("%s", error_text());
    if (!error && options->varied && comparison.differences.count)
        blame_variations(&rebuilder, builds, &comparison);
    for (int side = 0; side < 2 && options->keep && builds[side].root; side++)
        vec_push(&kept, builds[side].stored);
    if (!kept.count) {
        variations_release(&rebuilder.machine);
        if (rebuilder.scratch)
            file_remove_tree(rebuilder.scratch);
    }
    if (process_interrupted())
        return OUTCOME_ERROR;
    report(options, &rebuilder, &comparison, &kept, error);
    if (error)
        return OUTCOME_ERROR;
    if (comparison.differences.count)
        return OUTCOME_FINDINGS;
    return OUTCOME_CLEAN;
}
