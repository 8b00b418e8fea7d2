#include "verify/verdict.h"

#include "audit/report/report.h"
#include "verify/cure/hints.h"
#include "verify/summary.h"

#include <stdio.h>

static json_t *cure_json(const struct cure *cure)
{
    if (!cure)
        return json_null();
    strings pins = aspects_names(cure->pins);
    return json_pack("{sb so so so}", "helps", cure->helps, "pins", report_strings(&pins), "artifacts",
                     report_strings(&cure->artifacts), "remaining", report_strings(&cure->remaining));
}

void verdict_print_json(const struct verdict *verdict)
{
    const struct comparison *comparison = verdict->comparison;
    const struct variations *machine = verdict->machine;
    strings varied = aspects_names(machine->possible);
    json_t *obstacles = json_object();
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (machine->obstacles[each])
            json_object_set_new(obstacles, aspects[each].name, report_string(machine->obstacles[each]));
    report_print_json(json_pack("{si sb sI so so so so so so so so}", "version", REPORT_JSON_VERSION,
                                "identical", !verdict->error && !comparison->differences.count, "files",
                                (json_int_t)comparison->compared, "varied", report_strings(&varied),
                                "not_varied", obstacles, "differences", summary_differences_json(comparison),
                                "cure", cure_json(verdict->cure), "left_out",
                                report_strings(&comparison->left_out), "profile_changes",
                                report_strings(&comparison->profile_changes), "trees",
                                report_strings(&verdict->kept), "error", report_string(verdict->error)));
}

/* A list in the settings has commas between its items, and a comment after a space. */
static const char *as_item(const char *glob)
{
    if (strpbrk(glob, ",;#") && !strchr(glob, '{'))
        return text_format("\"%s\"", text_printable(glob));
    return text_printable(glob);
}

static void print_lines_to_add(const struct verdict *verdict)
{
    const struct cure *cure = verdict->cure;
    printf("cure, tried: build under 'rbpath run --', with this in .rbcc.conf:\n    pin = %s\n",
           aspects_text(cure->pins, ", "));
    vec_each(glob, &cure->artifacts)
        if (!strings_contain(&verdict->settings->artifacts, *glob))
            printf("    artifact = %s\n", as_item(*glob));
}

static void print_cure(const struct verdict *verdict)
{
    const struct cure *cure = verdict->cure;
    if (cure->helps && !cure->pins)
        puts("cure, tried: the wrappers alone do it; build under 'rbpath run --'");
    else if (cure->helps)
        print_lines_to_add(verdict);
    if (!cure->remaining.count)
        return;
    if (cure->obstacle)
        printf("some pins could not be tried: %s\n", text_printable(cure->obstacle));
    if (cure->obstacle && !cure->is_tried)
        return;
    puts("no pin cures:");
    vec_each(name, &cure->remaining) {
        const struct difference *difference = compare_find(verdict->comparison, *name);
        if (difference)
            printf("    %s: likely %s\n", text_printable(*name), hints_last_cause(difference));
        else
            printf("    %s: it differs only under the pins\n", text_printable(*name));
    }
}

void verdict_print_text(const struct verdict *verdict)
{
    const struct comparison *comparison = verdict->comparison;
    const struct variations *machine = verdict->machine;
    vec_each(difference, &comparison->differences)
        summary_print_difference(difference, false);
    if (comparison->profile_changes.count)
        printf("the training profiles differ\n  %s\n  see all: run with --keep, then 'rbpath profile diff' "
               "on the two trees\n"
               "  unless RBCC_PROFILE replays one from 'rbpath profile record', the programs agree only by "
               "luck\n",
               text_printable(comparison->profile_changes.at[0]));
    if (verdict->cure)
        print_cure(verdict);
    printf("varied: %s\n", aspects_text(machine->possible, ", "));
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (machine->obstacles[each])
            printf("not varied: %s, because %s\n", aspects[each].name,
                   text_printable(machine->obstacles[each]));
    if (comparison->differences.count)
        printf("%zu of %zu files differ\n", comparison->differences.count, comparison->compared);
    else
        printf("identical: %s\n", text_counted(comparison->compared, "file"));
    if (comparison->left_out.count)
        fprintf(
            stderr,
            "rbpath: %zu more are the build system's own, and were not compared; --artifact selects any\n",
            comparison->left_out.count);
}
