#include "audit/audit.h"

#include "audit/container.h"
#include "audit/report.h"
#include "common/path.h"

#include <sys/stat.h>

struct run {
    const struct audit_options *options;
    tree entries;
    bool json, colour;
    size_t files, leaking, unreadable;
};

/* One line each, which audit_paths sorts into the document: an object is a finding, and a string is an error.
 */
static void add_json_line(struct buffer *out, json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    buffer_format(out, "%s\n", line);
    free(line);
    json_decref(value);
}

static void audit_one(void *context, size_t index, struct report *report)
{
    struct run *run = context;
    const struct tree_entry *entry = &run->entries.at[index];
    struct scan scan;
    bool leaks = false;
    scan_start(&scan, run->options, entry->path);
    container_scan_entry(&scan, entry);
    vec_each(found, &scan.entries) {
        leaks |= !found->cause->is_note;
        if (run->json)
            add_json_line(&report->results, report_entry_json(entry->path, found, run->options->list_all));
        else
            report_entry_text(&report->results, "", entry->path, found, run->colour);
    }
    vec_each(error, &scan.errors) {
        buffer_format(&report->messages, "rbpath: %s\n", text_printable(*error));
        if (run->json)
            add_json_line(&report->results, report_string(*error));
    }
    report_raise(report, scan.errors.count ? OUTCOME_ERROR : leaks ? OUTCOME_FINDINGS : OUTCOME_CLEAN);
    __atomic_fetch_add(&run->files, !S_ISDIR(entry->mode), __ATOMIC_RELAXED);
    __atomic_fetch_add(&run->leaking, leaks, __ATOMIC_RELAXED);
    __atomic_fetch_add(&run->unreadable, scan.errors.count > 0, __ATOMIC_RELAXED);
}

static void print_json(const struct run *run, struct span lines, enum outcome outcome)
{
    json_t *found = json_array(), *errors = json_array(), *roots = json_array();
    while (lines.size) {
        struct span line = span_take_line(&lines);
        json_t *value = json_loadb(line.data, line.size, JSON_DECODE_ANY, NULL);
        json_array_append_new(json_is_string(value) ? errors : found, value);
    }
    vec_each(root, &run->options->roots)
        json_array_append_new(roots, report_string(*root));
    report_print_json(json_pack("{si sb so sI so so}", "version", REPORT_JSON_VERSION, "clean",
                                outcome == OUTCOME_CLEAN, "roots", roots, "files", (json_int_t)run->files,
                                "findings", found, "errors", errors));
}

enum outcome audit_paths(struct audit_options *options, const strings *paths, unsigned jobs, bool json)
{
    struct run run = {options, .json = json, .colour = report_wants_colour()};
    struct buffer lines = {0};
    scan_prepare(options);
    json_object_seed(1); /* Before the threads start. */
    vec_each(path, paths) {
        struct stat status;
        bool is_link = lstat(*path, &status) == 0 && S_ISLNK(status.st_mode) && !path_inside(*path, "/dev");
        if (is_link)
            vec_push(&run.entries, (struct tree_entry){*path, .mode = status.st_mode});
        if (!is_link || path_exists(*path))
            tree_add(&run.entries, *path);
    }
    enum outcome outcome = parallel_run(
        &(struct parallel){audit_one, &run, run.entries.count, jobs, "auditing", json ? &lines : NULL});
    if (json)
        print_json(&run, buffer_span(&lines), outcome);
    else if (outcome != OUTCOME_CLEAN)
        fprintf(stderr, "rbpath: %zu of %zu files have findings%s\n", run.leaking, run.files,
                run.unreadable ? text_format("; %zu could not be read in full", run.unreadable) : "");
    return outcome;
}
