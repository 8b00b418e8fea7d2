#include "verify/against/check.h"

#include "audit/report/report.h"
#include "common/os/path.h"
#include "release/tools/packages.h"
#include "verify/diff.h"

#include <stdio.h>

enum { MOST_PACKAGES = 8, MOST_FILES = 5 };

static void print_some(const strings *lines, size_t most, const char *indent, const char *rest)
{
    for (size_t i = 0; i < lines->count && i < most; i++)
        printf("%s%s\n", indent, text_printable(lines->at[i]));
    if (lines->count > most)
        printf("%sand %zu more%s\n", indent, lines->count - most, rest);
}

static const char *fetch_command(const struct check *check)
{
    release_files wanted = {0};
    vec_each(tool, &check->lacking)
        vec_push(&wanted, *tool);
    vec_each(deviation, &check->tools)
        if (deviation->state <= TOOL_MISSING)
            vec_push(&wanted, *deviation->theirs);
    return packages_fetch_command(check->theirs.tools.package_manager, &wanted);
}

static void print_causes(struct check *check)
{
    strings tools = deviations_of_tools(&check->tools);
    print_some(&check->source, SIZE_MAX, "", "");
    print_some(&tools, MOST_PACKAGES, "", " packages; --json lists every file");
    print_some(&check->call, SIZE_MAX, "", "");
    if (fetch_command(check))
        printf("to get the record's packages, for --tools DIRECTORY:\n  %s\n",
               text_printable(fetch_command(check)));
    if (check->error || tools.count || check->source.count || check->call.count)
        return;
    if (!check->knows_tools) {
        puts("the command and the few tools that a record of version 1 lists are the same, but it does not "
             "list them all");
        return;
    }
    puts("the source, the command and the tools are the record's, so the build depends on something else, "
         "such as other tags in git, the network, the real clock or a random number");
    if (check->others.count)
        puts("it also read these, which no record holds:");
    print_some(&check->others, MOST_FILES, "  ", "");
}

/* It is known by its hash, beside the record or in the tree. */
static const char *released_file(const struct check *check, const struct release_file *subject)
{
    const char *beside = path_directory(check->record);
    const char *const places[] = {subjects_file_inside(beside, subject->name),
                                  subjects_file_inside(beside, path_base(subject->name)),
                                  subjects_file_inside(check->run.original.source, subject->name)};
    for (size_t i = 0; i < COUNT(places); i++)
        if (subjects_has_hash(places[i], subject))
            return places[i];
    return NULL;
}

static void print_differences(const struct check *check)
{
    vec_each(name, &check->result.missing)
        printf("%s was not made\n", text_printable(*name));
    if (check->made_instead.count)
        puts("the build made these instead:");
    print_some(&check->made_instead, MOST_FILES, "  ", "");
    vec_each(subject, &check->theirs.artifacts) {
        if (!strings_contain(&check->result.differing, subject->name))
            continue;
        const char *released = released_file(check, subject);
        printf("%s has another hash than the record's\n", text_printable(subject->name));
        if (released)
            diff_contents(
                (const char *[]){released, subjects_file_inside(check->run.roots.source, subject->name)});
        else
            puts("  put the released file beside the record, and its differences are explained");
    }
}

void check_print_text(struct check *check)
{
    size_t wrong = check->result.differing.count + check->result.missing.count,
           count = check->theirs.artifacts.count;
    if (check->origins.count)
        printf("tools: %s\n", text_printable(strings_join(&check->origins, ", ")));
    if (!wrong && !check->error) {
        printf("identical to the record: %s\n", text_counted(count, "file"));
        return;
    }
    print_causes(check);
    if (check->error)
        return;
    print_differences(check);
    printf("%zu of %zu files differ from the record\n", wrong, count);
}

static json_t *side_json(const struct release_file *tool)
{
    if (!tool)
        return json_null();
    return json_pack("{so ss so so}", "name", report_string(tool->name), "sha256", tool->sha256, "package",
                     report_string(tool->package), "version", report_string(tool->version));
}

static json_t *tools_json(const struct check *check)
{
    json_t *array = json_array();
    vec_each(deviation, &check->tools)
        json_array_append_new(array,
                              json_pack("{ss so so}", "state", deviations_states[deviation->state], "record",
                                        side_json(deviation->theirs), "here", side_json(deviation->ours)));
    vec_each(tool, &check->lacking)
        json_array_append_new(array, json_pack("{ss so sn}", "state", deviations_states[TOOL_MISSING],
                                               "record", side_json(tool), "here"));
    return array;
}

void check_print_json(struct check *check)
{
    const struct subjects_result *result = &check->result;
    strings deviations = {0}, tools = deviations_of_tools(&check->tools);
    strings_append(&deviations, &check->source);
    strings_append(&deviations, &tools);
    strings_append(&deviations, &check->call);
    report_print_json(json_pack(
        "{si sb sI so so so so so so so so}", "version", REPORT_JSON_VERSION, "identical",
        !check->error && !result->differing.count && !result->missing.count, "files",
        (json_int_t)check->theirs.artifacts.count, "differing", report_strings(&result->differing), "missing",
        report_strings(&result->missing), "madeInstead", report_strings(&check->made_instead), "deviations",
        report_strings(&deviations), "tools", tools_json(check), "origins", report_strings(&check->origins),
        "fetch", report_string(fetch_command(check)), "error", report_string(check->error)));
}
