#include "verify/against.h"

#include "audit/report/report.h"
#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/evidence.h"
#include "common/project/globs.h"
#include "common/project/pinned.h"
#include "run/release.h"
#include "verify/diff.h"
#include "verify/preparation.h"
#include "verify/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

struct check {
    const struct verify_options *options;
    struct release theirs, ours;
    struct roots roots;
    struct rebuilder rebuilder;
    struct rebuild build;
    const char *root;   /* In the copy. */
    strings deviations; /* How this build was made otherwise than the record's. */
    strings differing, missing;
};

/* The released files may lie in the tree, and a build that found them there would make nothing. */
static void leave_out_subjects(struct check *check)
{
    struct original *original = &check->rebuilder.original;
    strings paths = {0};
    size_t kept = 0;
    vec_each(subject, &check->theirs.artifacts)
        vec_push(&paths, text_or(path_physical(path_join(check->roots.source, subject->name)), ""));
    strings_sort(&paths);
    vec_each(entry, &original->entries) {
        bool is_subject = strings_have_sorted(&paths, entry->path) && !S_ISDIR(entry->mode);
        if (!is_subject || preparation_is_tracked(original->root, entry->path))
            original->entries.at[kept++] = *entry;
    }
    original->entries.count = kept;
}

/* Only words of our own, and names that were checked, go from the record into this command. */
static void set_prefix(struct check *check, const char *own_record)
{
    struct rebuilder *rebuilder = &check->rebuilder;
    const struct release *theirs = &check->theirs;
    vec_push(&rebuilder->prefix, path_self());
    strings_add_words(&rebuilder->prefix, "run --for-verify");
    vec_push(&rebuilder->prefix, text_format("--root=%s", check->roots.source));
    vec_push(&rebuilder->prefix, text_format("--pin=-all,%s", aspects_text(theirs->pins, ",")));
    vec_push(&rebuilder->prefix, text_format("--record=%s", own_record));
    vec_each(subject, &theirs->artifacts)
        vec_push(&rebuilder->prefix, text_format("--artifact=%s", globs_literal(subject->name)));
    vec_push(&rebuilder->prefix, "--");
    strings_add_words(&rebuilder->environment, EPOCH_VARIABLE " RBCC_STRICT=0");
    if (theirs->epoch >= 0)
        vec_push(&rebuilder->environment, text_format(PINNED_EPOCH_VARIABLE "=%" PRId64, theirs->epoch));
    vec_each(variable, &theirs->variables) {
        const char *seconds = text_after(*variable, EPOCH_VARIABLE "=");
        if (seconds && !seconds[strspn(seconds, "0123456789")])
            vec_push(&rebuilder->environment, *variable);
    }
}

static bool build_once(struct check *check)
{
    struct rebuilder *rebuilder = &check->rebuilder;
    const char *top = NULL;
    if (!release_read(check->options->record, &check->theirs))
        return false;
    if (!check->theirs.artifacts.count)
        return fail("%s: it has no subject, so there is nothing to check", check->options->record);
    if (!roots_find(&check->roots, &(struct mentions){0}))
        return false;
    if (check->roots.source)
        top = evidence_outermost_checkout(check->roots.source);
    if (!preparation_make(rebuilder, &check->roots, top, &check->options->siblings))
        return false;
    const char *own_record = path_join(rebuilder->scratch, "record.json");
    leave_out_subjects(check);
    set_prefix(check, own_record);
    if (!rebuild_run(rebuilder, NULL, 0, &check->build))
        return false;
    check->root = path_physical(path_join(check->build.stored, path_inside(check->roots.source, top)));
    if (!check->root)
        return fail_errno("the root of the copy");
    return release_read(own_record, &check->ours);
}

static const char *describe_tool(const struct release_file *tool)
{
    return text_format("%s (%s, sha256 %.12s)", tool->name, text_or(tool->version, "unknown"), tool->sha256);
}

static void name_tools_not_in(const release_files *tools, const release_files *others, const char *lead,
                              strings *lines)
{
    vec_each(tool, tools) {
        bool is_shared = false;
        vec_each(other, others)
            is_shared |= strcasecmp(tool->sha256, other->sha256) == 0;
        if (!is_shared)
            vec_push(lines, text_format("%s: %s", lead, describe_tool(tool)));
    }
}

static void compare_texts(struct check *check, const char *what, const char *theirs, const char *ours)
{
    if (!text_equal(theirs, ours))
        vec_push(&check->deviations,
                 text_format("%s: the record has %s, and this build %s", what, theirs, ours));
}

static const char *variables_of(const struct release *release)
{
    if (!release->variables.count)
        return "none";
    return strings_command(&release->variables);
}

static void find_deviations(struct check *check)
{
    const struct release *theirs = &check->theirs, *ours = &check->ours;
    name_tools_not_in(&theirs->tools, &ours->tools, "a tool of the record's alone", &check->deviations);
    name_tools_not_in(&ours->tools, &theirs->tools, "a tool of this build's alone", &check->deviations);
    if (theirs->commit && ours->commit)
        compare_texts(check, "commit", theirs->commit, ours->commit);
    if (theirs->commit && !theirs->is_clean)
        vec_push(&check->deviations, "source: the record's tree had changes that were not committed");
    if (ours->commit && !ours->is_clean)
        vec_push(&check->deviations, "source: this tree has changes that are not committed");
    compare_texts(check, "command", strings_command(&theirs->command), strings_command(&ours->command));
    compare_texts(check, "directory", theirs->directory, ours->directory);
    compare_texts(check, "variables", variables_of(theirs), variables_of(ours));
    compare_texts(check, "rbcc", theirs->rbcc_version, ours->rbcc_version);
}

/* NULL unless the name leads to a file inside the directory. */
static const char *file_inside(const char *directory, const char *name)
{
    const char *path = path_physical(path_join(directory, name));
    struct stat status;
    if (!path || !path_inside(path, directory))
        return NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return path;
}

static bool has_hash(const char *path, const struct release_file *subject)
{
    return path && strcasecmp(text_or(checksum_of_file(CHECKSUM_SHA256, path), ""), subject->sha256) == 0;
}

static void compare_subjects(struct check *check)
{
    vec_each(subject, &check->theirs.artifacts) {
        const char *path = file_inside(check->root, subject->name);
        if (!path ||
            !strings_have_sorted(&check->build.made, path_relative(path, path_physical(check->build.stored))))
            vec_push(&check->missing, subject->name);
        else if (!has_hash(path, subject))
            vec_push(&check->differing, subject->name);
    }
}

/* It is known by its hash, beside the record or in the tree. */
static const char *released_file(const struct check *check, const struct release_file *subject)
{
    const char *beside = path_directory(text_or(path_physical(check->options->record), "."));
    const char *const places[] = {file_inside(beside, subject->name),
                                  file_inside(beside, path_base(subject->name)),
                                  file_inside(check->roots.source, subject->name)};
    for (size_t i = 0; i < COUNT(places); i++)
        if (has_hash(places[i], subject))
            return places[i];
    return NULL;
}

static void print_text(const struct check *check)
{
    size_t wrong = check->differing.count + check->missing.count, count = check->theirs.artifacts.count;
    if (!wrong) {
        printf("identical to the record: %s\n", text_counted(count, "file"));
        return;
    }
    vec_each(line, &check->deviations)
        puts(text_printable(*line));
    if (!check->deviations.count)
        puts("the tools and the command are the record's; 'rbpath verify --vary all' shows whether this "
             "build repeats at all");
    vec_each(name, &check->missing)
        printf("%s was not made\n", text_printable(*name));
    vec_each(subject, &check->theirs.artifacts) {
        if (!strings_contain(&check->differing, subject->name))
            continue;
        const char *released = released_file(check, subject);
        printf("%s has another hash than the record's\n", text_printable(subject->name));
        if (released)
            diff_paths((const char *[]){released, file_inside(check->root, subject->name)}, &(strings){0},
                       false);
        else
            puts("  put the released file beside the record, and its differences are explained");
    }
    printf("%zu of %zu files differ from the record\n", wrong, count);
}

static void print_json(const struct check *check, const char *error)
{
    bool is_identical = !error && !check->differing.count && !check->missing.count;
    report_print_json(json_pack("{si sb sI so so so so}", "version", REPORT_JSON_VERSION, "identical",
                                is_identical, "files", (json_int_t)check->theirs.artifacts.count, "differing",
                                summary_strings_json(&check->differing), "missing",
                                summary_strings_json(&check->missing), "deviations",
                                summary_strings_json(&check->deviations), "error", report_string(error)));
}

static bool judge(struct check *check)
{
    if (!build_once(check))
        return false;
    compare_subjects(check);
    find_deviations(check);
    if (check->differing.count || check->missing.count)
        return true;
    strings globs = {0};
    vec_each(subject, &check->theirs.artifacts)
        vec_push(&globs, globs_literal(subject->name));
    return preparation_check_stale(&check->rebuilder, &check->build, &globs);
}

enum outcome against_run(const struct verify_options *options)
{
    struct check check = {options, .rebuilder.command = options->command};
    const char *error = NULL;
    process_defer_signals();
    if (!judge(&check))
        error = text_format("%s", error_text());
    if (error && !process_interrupted())
        fprintf(stderr, "rbpath: %s\n%s", text_printable(error), buffer_string(&check.rebuilder.log_tail));
    if (options->json)
        print_json(&check, error);
    else if (!error)
        print_text(&check);
    if (options->keep && check.build.root)
        fprintf(stderr, "rbpath: kept %s\n", text_quoted(check.build.stored));
    else if (check.rebuilder.scratch)
        file_remove_tree(check.rebuilder.scratch);
    if (error)
        return OUTCOME_ERROR;
    if (check.differing.count || check.missing.count)
        return OUTCOME_FINDINGS;
    return OUTCOME_CLEAN;
}
