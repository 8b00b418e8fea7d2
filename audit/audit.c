#include "audit/audit.h"

#include "audit/contents.h"
#include "audit/report/baseline.h"
#include "audit/report/sarif.h"
#include "common/base/error.h"
#include "common/os/path.h"

#include <sys/stat.h>
#include <unistd.h>

/* What one file adds to a JSON or SARIF document. */
struct file_result {
    json_t *findings, *errors;
};

struct run {
    const struct audit_options *options;
    const struct audit_output *output;
    tree entries;
    bool colour, hides_notes;
    struct file_result *results; /* There is one result for each entry. It is NULL for a report in text. */
    _Atomic size_t files, members, leaking, unreadable, allowed;
};

/* Most files add nothing, so a list is made only when it is needed. */
static void append(json_t **list, json_t *value)
{
    if (!*list)
        *list = json_array();
    json_array_append_new(*list, value);
}

static void describe(const struct run *run, size_t index, const struct scan *scan, const struct entry *found,
                     struct buffer *out)
{
    if (run->output->form == AUDIT_AS_JSON)
        append(&run->results[index].findings, report_entry_json(scan->path, found, run->options->list_all));
    else if (run->output->form == AUDIT_AS_SARIF)
        append(&run->results[index].findings, sarif_result(scan, found));
    else
        report_entry_text(out, "", scan->path, found, run->colour);
}

static void audit_one(void *context, size_t index, struct report *report)
{
    struct run *run = context;
    const struct tree_entry *entry = &run->entries.at[index];
    struct scan scan;
    bool leaks = false;
    scan_start(&scan, run->options, entry->path);
    contents_scan_entry(&scan, entry);
    vec_each(key, &scan.keys)
        buffer_format(&report->results, "%s\n", *key);
    vec_each(found, &scan.entries) {
        if (run->output->new_baseline)
            break;
        leaks |= !found->cause->is_note;
        if (!found->cause->is_note || !run->hides_notes)
            describe(run, index, &scan, found, &report->results);
    }
    vec_each(error, &scan.errors) {
        buffer_format(&report->messages, "rbpath: %s\n", text_printable(*error));
        if (run->results)
            append(&run->results[index].errors, report_string(*error));
    }
    if (leaks)
        report_raise(report, OUTCOME_FINDINGS);
    if (scan.errors.count)
        report_raise(report, OUTCOME_ERROR);
    run->files += !S_ISDIR(entry->mode);
    run->members += scan.members;
    run->leaking += leaks;
    run->unreadable += scan.errors.count > 0;
    run->allowed += scan.allowed;
}

static void move_items(json_t *from, json_t *to)
{
    json_array_extend(to, from);
    json_decref(from);
}

static void print_document(const struct run *run, json_t *errors, enum outcome outcome)
{
    json_t *found = json_array();
    for (size_t i = 0; i < run->entries.count; i++) {
        move_items(run->results[i].findings, found);
        move_items(run->results[i].errors, errors);
    }
    if (run->output->form == AUDIT_AS_SARIF) {
        report_print_json(sarif_document(found, errors));
        return;
    }
    json_t *roots = json_array();
    vec_each(root, &run->options->roots)
        json_array_append_new(roots, report_string(*root));
    report_print_json(json_pack("{si sb so sI sI so so}", "version", REPORT_JSON_VERSION, "clean",
                                outcome == OUTCOME_CLEAN, "roots", roots, "files", (json_int_t)run->files,
                                "allowed", (json_int_t)run->allowed, "findings", found, "errors", errors));
}

/* A clean run says nothing to a script. */
static void print_summary(const struct run *run, enum outcome outcome)
{
    const struct audit_options *options = run->options;
    const char *allowed = "";
    if (run->allowed)
        allowed = text_format("; %zu allowed", (size_t)run->allowed);
    strings sought = {0};
    strings_append(&sought, &options->roots);
    if (options->guess)
        vec_push(&sought, "what looks like a build path");
    if (options->personal.count)
        vec_push(&sought, "the builder's names");
    if (outcome != OUTCOME_CLEAN)
        fprintf(
            stderr, "rbpath: %zu of %zu files have findings%s%s\n", (size_t)run->leaking, (size_t)run->files,
            run->unreadable ? text_format("; %zu could not be read in full", (size_t)run->unreadable) : "",
            allowed);
    else if (run->allowed || isatty(STDERR_FILENO) || isatty(STDOUT_FILENO))
        fprintf(stderr, "rbpath: clean: %zu file%s and %zu member%s, searched for %s%s\n", (size_t)run->files,
                text_plural(run->files), (size_t)run->members, text_plural(run->members),
                text_printable(strings_join(&sought, ", ")), allowed);
}

static enum outcome write_baseline(const char *path, const char *lines, enum outcome outcome)
{
    strings keys = strings_split(lines, "\n");
    if (outcome == OUTCOME_ERROR)
        error_set("%s: not written, since the audit is not complete", path);
    else if (baseline_write(path, &keys))
        return OUTCOME_CLEAN;
    error_print("rbpath");
    return OUTCOME_ERROR;
}

/* A link that is named is audited, and so is what it leads to. */
static void add_path(tree *entries, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && !path_inside(path, "/dev"))
        vec_push(entries, (struct tree_entry){path, .mode = status.st_mode});
    tree_add(entries, path);
}

enum outcome audit_paths(struct audit_options *options, const strings *paths, unsigned jobs,
                         const struct audit_output *output)
{
    struct run run = {options, output, .colour = report_wants_colour()};
    struct buffer keys = {0};
    struct parallel work = {audit_one, &run, .jobs = jobs, .label = "auditing"};
    const char *failure = NULL;
    options->gathers_keys = output->new_baseline;
    scan_prepare(options);
    json_object_seed(1); /* jansson must be seeded before the threads start. */
    vec_each(path, paths)
        add_path(&run.entries, *path);
    if (output->form != AUDIT_AS_TEXT)
        run.results = pool_alloc(run.entries.count, sizeof *run.results);
    if (output->new_baseline)
        work.kept = &keys;
    work.count = run.entries.count;
    enum outcome outcome = parallel_run(&work);
    if (!run.files && outcome == OUTCOME_CLEAN) {
        failure = text_format("nothing to audit: there is no file in %s", strings_join(paths, ", "));
        fprintf(stderr, "rbpath: %s\n", text_printable(failure));
        outcome = OUTCOME_ERROR;
    }
    if (output->new_baseline)
        return write_baseline(output->new_baseline, buffer_string(&keys), outcome);
    if (run.results)
        print_document(&run, json_pack("[o*]", failure ? report_string(failure) : NULL), outcome);
    else if (run.files)
        print_summary(&run, outcome);
    return outcome;
}

enum outcome audit_entries(struct audit_options *options, const tree *entries, unsigned jobs)
{
    struct run run = {options, &(struct audit_output){0}, *entries, report_wants_colour(),
                      .hides_notes = true};
    scan_prepare(options);
    return parallel_run(&(struct parallel){audit_one, &run, entries->count, jobs, "auditing", NULL});
}
