#include "verify/verify.h"

#include "audit/report.h"
#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "common/process.h"
#include "common/roots.h"
#include "verify/compare.h"

#include <time.h>
#include <unistd.h>

/* They differ in length, depth and last name. */
static const char *const places[] = {"1/first", "2/second-build/of-the-source"};

static void print_difference(const struct difference *difference, bool colour)
{
    struct buffer out = {0};
    buffer_format(&out, "%s differs\n", text_printable(difference->name));
    vec_each(entry, &difference->leaks.entries)
        if (!difference->only_inherits)
            report_entry_text(&out, "  ", "", entry, colour);
    if (difference->objects.count)
        buffer_format(&out, "  from %s\n", text_printable(strings_join(&difference->objects, ", ")));
    vec_each(contrast, &difference->others) {
        strings where = {0};
        if (contrast->member)
            vec_push(&where, contrast->member);
        if (contrast->section)
            vec_push(&where, contrast->section);
        if (contrast->one)
            vec_push(&where, text_format("\"%s\" against \"%s\"", contrast->one, contrast->two));
        buffer_format(&out, "  %s: %s\n", contrast->reason->kind, contrast->reason->description);
        if (where.count)
            buffer_format(&out, "      %s\n", text_printable(strings_join(&where, ": ")));
        buffer_format(&out, "      cure: %s\n", contrast->reason->cure);
    }
    fputs(out.data, stdout);
}

static json_t *difference_json(const struct difference *difference)
{
    json_t *causes = json_array(), *objects = json_array();
    vec_each(entry, &difference->leaks.entries)
        json_array_append_new(causes, report_entry_json(difference->name, entry, false));
    vec_each(contrast, &difference->others)
        json_array_append_new(
            causes, json_pack("{ss ss ss so so so so}", "kind", contrast->reason->kind, "cause",
                              contrast->reason->description, "cure", contrast->reason->cure, "member",
                              report_string(contrast->member), "section", report_string(contrast->section),
                              "first", report_string(contrast->one), "second", report_string(contrast->two)));
    vec_each(object, &difference->objects)
        json_array_append_new(objects, report_string(*object));
    return json_pack("{so so so}", "file", report_string(difference->name), "causes", causes, "objects",
                     objects);
}

static void print_json(const struct comparison *comparison, const strings *kept, const char *error)
{
    json_t *differences = json_array(), *trees = json_array(), *profiles = json_array();
    vec_each(difference, &comparison->differences)
        json_array_append_new(differences, difference_json(difference));
    vec_each(directory, kept)
        json_array_append_new(trees, report_string(*directory));
    vec_each(line, &comparison->profile_changes)
        json_array_append_new(profiles, report_string(*line));
    report_print_json(json_pack("{si sb sI so so so so}", "version", REPORT_JSON_VERSION, "identical",
                                !error && !comparison->differences.count, "files",
                                (json_int_t)comparison->compared, "differences", differences,
                                "profile_changes", profiles, "trees", trees, "error", report_string(error)));
}

static void print_text(const struct comparison *comparison)
{
    vec_each(difference, &comparison->differences)
        print_difference(difference, report_wants_colour());
    if (comparison->profile_changes.count)
        printf("the training profiles differ\n  %s\n  see all: run with --keep, then 'rbpath profile diff' "
               "on the two trees\n"
               "  unless RBCC_PROFILE replays one from 'rbpath profile record', the programs agree only by "
               "luck\n",
               text_printable(comparison->profile_changes.at[0]));
    if (comparison->differences.count)
        printf("%zu of %zu files differ\n", comparison->differences.count, comparison->compared);
    else
        printf("identical: %zu file%s\n", comparison->compared, comparison->compared == 1 ? "" : "s");
    if (comparison->bookkeeping)
        fprintf(
            stderr,
            "rbpath: %zu more are the build system's own, and were not compared; --artifact selects any\n",
            comparison->bookkeeping);
}

static bool find_original(struct original *original)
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
    strings left_out = {0};
    if (!rebuild_list_original(original, &left_out))
        return false;
    vec_each(directory, &left_out)
        fprintf(stderr, "rbpath: not copying %s, a configured build directory\n", text_printable(*directory));
    return true;
}

static bool build_twice(const struct verify_options *options, const struct original *original,
                        const char *scratch, struct rebuild builds[2], struct buffer *log_tail)
{
    for (int side = 0; side < 2; side++) {
        /* In the same second, a recorded time would pass unnoticed. */
        for (time_t ended = time(NULL); side && time(NULL) == ended;)
            usleep(20000);
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "building %d of 2\n", side + 1);
        if (!rebuild_run(&builds[side], original, path_join(scratch, places[side]), &options->command,
                         log_tail))
            return false;
    }
    const char *changed = rebuild_original_change(original);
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

enum outcome verify_run(const struct verify_options *options)
{
    struct original original;
    struct rebuild builds[2] = {{0}};
    struct comparison comparison = {0};
    struct buffer log_tail = {0};
    process_defer_signals();
    const char *scratch = find_original(&original) ? file_temporary_directory() : NULL;
    scratch = scratch ? path_physical(scratch) : NULL;
    if (scratch && path_inside(scratch, original.root)) {
        rmdir(scratch);
        error_set("TMPDIR is inside the source tree; point it elsewhere");
        scratch = NULL;
    }
    bool done = scratch && build_twice(options, &original, scratch, builds, &log_tail) &&
                compare_builds(builds, &options->artifacts, &comparison);
    const char *error = done ? NULL : text_format("%s", error_text());
    strings kept = {0};
    for (int side = 0; side < 2 && options->keep && builds[side].root; side++)
        vec_push(&kept, builds[side].root);
    if (scratch && !options->keep)
        file_remove_tree(scratch);
    if (process_interrupted())
        return OUTCOME_ERROR;

    if (error)
        fprintf(stderr, "rbpath: %s%s\n%s", text_printable(error), log_tail.size ? "; its log ends:" : "",
                buffer_string(&log_tail));
    if (options->json)
        print_json(&comparison, &kept, error);
    else if (done)
        print_text(&comparison);
    if (kept.count)
        fprintf(stderr, "rbpath: kept %s\n", strings_command(&kept));
    return error ? OUTCOME_ERROR : comparison.differences.count ? OUTCOME_FINDINGS : OUTCOME_CLEAN;
}
