#include "rewriter/rewrite.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "common/process.h"
#include "rewriter/batch.h"
#include "rewriter/file_groups.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

struct run {
    struct rewrite_options *options;
    groups all;
};

static bool move(const char *path, const char *new_path)
{
    if (!file_make_directories(path_directory(new_path)) || rename(path, new_path) != 0)
        return fail_errno("cannot move %s to %s", path, new_path);
    rmdir(path_directory(path));
    return true;
}

/* Every file is on the disk before the first one takes its place, so a full disk cannot split a group. */
static bool store(const subjects *group, struct batch_file *files, const char *output, size_t *culprit)
{
    struct replacement *prepared = pool_alloc(group->count, sizeof *prepared);
    bool done = true;
    size_t count = 0;
    for (; done && count < group->count; count++) {
        struct batch_file *file = &files[ *culprit = count];
        prepared[count].descriptor = -1;
        if (file->changed)
            done =
                replace_prepare(&prepared[count], output ? output : file->path, file->path, &file->contents);
    }
    for (size_t i = 0; i < count; i++) {
        const struct subject *subject = &group->at[i];
        if (done && files[ *culprit = i].changed)
            done = !output && subject->has_unseen_names
                       ? replace_commit_in_place(&prepared[i])
                       : replace_commit(&prepared[i], output ? &(strings){0} : &subject->other_names);
        if (done && !output && files[i].new_path)
            done = move(files[i].path, files[i].new_path);
        replace_abandon(&prepared[i]);
    }
    return done;
}

static bool copy_unchanged(const char *path, const char *output)
{
    struct span bytes;
    struct replacement copy;
    if (!file_map(path, &bytes))
        return false;
    bool done =
        replace_prepare(&copy, output, path, &(pieces){&bytes, 1, 1}) && replace_commit(&copy, &(strings){0});
    file_unmap(bytes);
    return done;
}

static void describe_sorting(const struct batch_file *file, struct rewrite_options *options, bool alone,
                             struct report *report)
{
    const struct sorting *sorting = &file->sorting;
    options->tables_found += sorting->tables;
    if (alone && !sorting->tables && sorting->lacks_symbols) {
        error_set("%s: it is stripped, so its tables cannot be found; sort it before stripping", file->path);
        report_error(report);
    } else if (sorting->tables || (alone && !options->must_find_tables)) {
        buffer_format(&report->results, "%s: %s\n", text_printable(file->path),
                      order_describe(sorting, options->check));
        report_raise(report, options->check && sorting->disordered ? OUTCOME_FINDINGS : OUTCOME_CLEAN);
    }
}

static void describe(const struct batch_file *file, const struct rewrite_options *options,
                     struct report *report)
{
    const char *name = text_printable(file->path);
    bool check = options->check, rewritten = file->changed && options->rules.count;
    if (rewritten)
        buffer_format(&report->results, "%s: %s\n", name, check ? "would be rewritten" : "rewritten");
    if (file->hidden_strings)
        buffer_format(
            &report->messages,
            "rbpath: %s: %zu loaded string%s %spadded; this hides the path but keeps its length, so "
            "it does not make builds identical\n",
            name, file->hidden_strings, file->hidden_strings == 1 ? "" : "s", check ? "would be " : "");
    buffer_text(&report->messages, buffer_string(&file->leftovers.messages));
    buffer_text(&report->results, buffer_string(&file->leftovers.results));
    report_raise(report, check && rewritten ? OUTCOME_FINDINGS : file->leftovers.outcome);
}

static bool rewrite_together(const subjects *group, struct rewrite_options *options, struct report *report,
                             size_t *culprit)
{
    struct batch_file *files = pool_alloc(group->count, sizeof *files);
    bool done = true;
    for (size_t i = 0; done && i < group->count; i++) {
        const struct subject *subject = &group->at[ *culprit = i];
        files[i].path = subject->path;
        done = subject->error ? fail("%s", subject->error) : file_map(subject->path, &files[i].bytes);
    }
    done = done && batch_rewrite(files, group->count, options, culprit);
    const char *output =
        options->output && !path_same_file(options->output, files[0].path) ? options->output : NULL;
    if (done && !options->check && !(output && options->must_find_tables && !files[0].sorting.tables))
        done = output && !files[0].changed ? copy_unchanged(files[0].path, output)
                                           : store(group, files, output, culprit);
    for (size_t i = 0; i < group->count; i++) {
        if (done && options->sort.count)
            describe_sorting(&files[i], options, group->at[i].is_named && !options->rules.count, report);
        if (done)
            describe(&files[i], options, report);
        file_unmap(files[i].bytes);
    }
    return done;
}

static void rewrite_group(void *context, size_t index, struct report *report)
{
    const struct run *run = context;
    subjects group = run->all.at[index];
    for (size_t culprit = 0; group.count && !process_interrupted() &&
                             !rewrite_together(&group, run->options, report, &culprit);) {
        struct subject failed = group.at[culprit];
        report_error(report);
        memmove(&group.at[culprit], &group.at[culprit + 1], (--group.count - culprit) * sizeof failed);
        if (failed.stands_alone)
            continue;
        vec_each(partner, &group) {
            error_set("%s: left as it is, because it must match %s", partner->path, failed.path);
            report_error(report);
        }
        return;
    }
}

enum outcome rewrite_paths(struct rewrite_options *options, const strings *paths)
{
    strings roots = {0};
    map fixed = {0};
    vec_each(rule, &options->rules) {
        /* A target inside its own source must not be mapped again. */
        if (rule->from[0] == '/' && path_inside(rule->to, rule->from))
            map_add(&fixed, rule->to, rule->to, rule->why);
        else if (rule->from[0] == '/')
            strings_add_once(&roots, rule->from);
    }
    /* A longer rule inside such a target still wins. */
    map inner = {0};
    vec_each(rule, &options->rules)
        if (map_find(&fixed, span_of(rule->from)) && !path_inside(rule->to, rule->from))
            vec_push(&inner, *rule);
    map_append(&options->rules, &fixed);
    map_append(&options->rules, &inner);
    options->search = search_new(&roots);

    struct rlimit files; /* A group holds a descriptor for each of its files. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signal(SIGXFSZ, SIG_IGN);
    /* Files that must match are replaced together, even when a signal comes between them. */
    signal(SIGPIPE, SIG_IGN);
    process_defer_signals();
    struct run run = {options, file_groups_find(paths)};
    return parallel_run(
        &(struct parallel){rewrite_group, &run, run.all.count, options->jobs, "rewriting", NULL});
}
