#include "rewriter/rewrite.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "rewriter/batch.h"
#include "rewriter/build_ids.h"
#include "rewriter/installed/id_links.h"
#include "rewriter/installed/installed.h"
#include "rewriter/source_list.h"
#include "rewriter/store.h"

#include <signal.h>

struct run {
    struct rewrite_options *options;
    groups all;
    subjects others;
};

static void describe_sorting(const struct batch_file *file, struct rewrite_options *options, bool alone,
                             struct report *report)
{
    const struct sorting *sorting = &file->sorting;
    options->tables_found += sorting->tables;
    if (alone && !sorting->tables && sorting->lacks_symbols) {
        error_set("%s: it is stripped, so its tables cannot be found; sort it before stripping", file->path);
        report_error(report);
    } else if (options->quiet && !options->check) {
        return;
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
    if (rewritten && (check || !options->quiet))
        buffer_format(&report->results, "%s: %s\n", name, check ? "would be rewritten" : "rewritten");
    if (file->hidden_strings && !options->quiet)
        buffer_format(
            &report->messages,
            "rbpath: %s: %zu loaded string%s %spadded; this hides the path but keeps its length, so "
            "it does not make builds identical\n",
            name, file->hidden_strings, text_plural(file->hidden_strings), check ? "would be " : "");
    buffer_text(&report->messages, buffer_string(&file->notes.messages));
    buffer_text(&report->results, buffer_string(&file->notes.results));
    report_raise(report, check && rewritten ? OUTCOME_FINDINGS : file->notes.outcome);
}

static void settle(struct subject *subject, const struct batch_file *file,
                   const struct rewrite_options *options)
{
    subject->is_settled = !(file->changed && options->check);
    if (!file->old_id.size || options->output)
        return;
    subject->old_id = strdup(build_ids_text(file->old_id));
    subject->new_id = strdup(build_ids_text(file->new_id));
}

static bool map_all(const subjects *group, struct batch_file *files, size_t *culprit)
{
    for (*culprit = 0; *culprit < group->count; ++*culprit) {
        const struct subject *subject = &group->at[*culprit];
        files[*culprit].path = subject->path;
        if (subject->error)
            return fail("%s", subject->error);
        if (!file_map(subject->path, &files[*culprit].bytes))
            return false;
    }
    *culprit = group->count - 1;
    return true;
}

static bool rewrite_together(const subjects *group, struct rewrite_options *options, struct report *report,
                             size_t *culprit)
{
    struct batch_file *files = pool_alloc(group->count, sizeof *files);
    bool done = map_all(group, files, culprit) && batch_rewrite(files, group->count, options, culprit) &&
                store_group(group, files, options, culprit);
    for (size_t i = 0; done && i < group->count; i++) {
        if (options->sort.count)
            describe_sorting(&files[i], options, group->at[i].is_named && !options->rules.count, report);
        describe(&files[i], options, report);
        settle(&group->at[i], &files[i], options);
    }
    for (size_t i = 0; i < group->count; i++)
        file_unmap(files[i].bytes);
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
        group.at[group.count] = failed;
        if (failed.stands_alone)
            continue;
        vec_each(partner, &group) {
            error_set("%s: left as it is, because it must match %s", partner->path, failed.path);
            report_error(report);
        }
        return;
    }
}

static bool refuse_named(const struct subject *subject, const struct rewrite_options *options)
{
    if (subject->is_thin_archive)
        return fail("%s: a thin archive; rewrite its members, then %s", subject->path,
                    options->rules.count ? "it with --text" : "run ranlib");
    return fail("%s: not an ELF file or an ar archive%s", subject->path,
                options->rules.count ? "; for text, add --text" : "");
}

static bool rewrite_other_file(struct subject *subject, const struct rewrite_options *options,
                               struct report *report)
{
    struct batch_file file = {.path = subject->path};
    if (subject->is_named && !options->text && !options->takes_any_file)
        return refuse_named(subject, options);
    bool done = file_map(file.path, &file.bytes) && (!options->text || installed_rewrite(&file, options)) &&
                store_group(&(subjects){subject, 1, 1}, &file, options, &(size_t){0});
    if (done) {
        describe(&file, options, report);
        settle(subject, &file, options);
    }
    file_unmap(file.bytes);
    return done;
}

static void rewrite_other(void *context, size_t index, struct report *report)
{
    const struct run *run = context;
    struct subject *subject = &run->others.at[index];
    if (process_interrupted())
        return;
    if (subject->error) {
        error_set("%s", subject->error);
        report_error(report);
    } else if (subject->kind == SUBJECT_LINK) {
        subject->is_settled = installed_rewrite_link(subject->path, run->options, report);
    } else if (subject->kind == SUBJECT_DIRECTORY) {
        subject->is_settled = true;
    } else if (!rewrite_other_file(subject, run->options, report)) {
        report_error(report);
    }
}

static void gather_unsettled(const subjects *files, struct rewrite_options *options)
{
    vec_each(subject, files) {
        if (subject->is_settled)
            continue;
        vec_push(&options->unsettled, subject->path);
        strings_append(&options->unsettled, &subject->other_names);
    }
}

static enum outcome follow_build_ids(const struct run *run)
{
    id_changes changes = {0};
    strings links = {0};
    vec_each(group, &run->all) {
        vec_each(subject, group) {
            if (subject->old_id && subject->new_id)
                vec_push(&changes, (struct id_change){text_format("%s", subject->old_id),
                                                      text_format("%s", subject->new_id)});
            free(subject->old_id);
            free(subject->new_id);
        }
    }
    vec_each(subject, &run->others)
        if (subject->kind == SUBJECT_LINK)
            vec_push(&links, subject->path);
    if (run->options->check || id_links_follow(&changes, &links))
        return OUTCOME_CLEAN;
    error_print("rbpath");
    return OUTCOME_ERROR;
}

static bool list_sources(const struct run *run)
{
    strings files = {0};
    vec_each(group, &run->all)
        vec_each(subject, group)
            vec_push(&files, subject->path);
    return source_list_write(run->options->source_list, &files, &run->options->rules);
}

static void settle_rules(struct rewrite_options *options)
{
    map fixed = {0};
    vec_each(rule, &options->rules) {
        /* A target inside its own source must not be mapped again. */
        if (rule->from[0] == '/' && path_inside(rule->to, rule->from))
            map_add(&fixed, rule->to, rule->to, rule->why);
        else if (rule->from[0] == '/')
            strings_add_once(&options->roots, rule->from);
    }
    /* A longer rule inside such a target still wins. */
    map inner = {0};
    vec_each(rule, &options->rules)
        if (map_find(&fixed, span_of(rule->from)) && !path_inside(rule->to, rule->from))
            vec_push(&inner, *rule);
    map_append(&options->rules, &fixed);
    map_append(&options->rules, &inner);
    options->search = search_new(&options->roots);
}

enum outcome rewrite_paths(struct rewrite_options *options, const strings *paths)
{
    settle_rules(options);
    file_allow_most_descriptors(); /* A group holds a descriptor for each of its files. */
    signal(SIGXFSZ, SIG_IGN);
    /* Files that must match are replaced together, even when a signal comes between them. */
    signal(SIGPIPE, SIG_IGN);
    process_defer_signals();
    struct run run = {.options = options};
    if (options->new_guard) {
        tree listed = file_groups_list(paths, options);
        options->guard = options->new_guard(&listed, options->check);
    }
    run.all = file_groups_find(paths, options, &run.others);
    if (options->source_list && !list_sources(&run)) {
        error_print("rbpath");
        return OUTCOME_ERROR;
    }
    enum outcome first = parallel_run(
        &(struct parallel){rewrite_group, &run, run.all.count, options->jobs, "rewriting", NULL});
    /* The other files come after the ELF files, whose sizes a thin archive records. */
    enum outcome second = parallel_run(
        &(struct parallel){rewrite_other, &run, run.others.count, options->jobs, "rewriting", NULL});
    enum outcome third = follow_build_ids(&run);
    vec_each(group, &run.all)
        gather_unsettled(group, options);
    gather_unsettled(&run.others, options);
    strings_sort(&options->unsettled);
    return outcome_worst(outcome_worst(first, second), third);
}

tree rewrite_results(const struct rewrite_options *options, const strings *paths)
{
    tree results = {0}, all = file_groups_list(paths, options);
    vec_each(entry, &all) {
        if (entry->error || strings_have_sorted(&options->unsettled, entry->path))
            continue;
        if (options->output && !options->check)
            tree_add(&results, options->output);
        else
            vec_push(&results, *entry);
    }
    return results;
}
