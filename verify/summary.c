#include "verify/summary.h"

#include "verify/cure/hints.h"

#include <stdio.h>

/* What the bytes do not tell, the variation does. */
static const char *cure_of(const struct difference *difference, const struct contrast *contrast)
{
    if (difference->is_file_systems ||
        (difference->is_unsteady && text_among(contrast->reason->kind, "text data")))
        return text_format("none is known; the likely cause is %s", hints_last_cause(difference));
    if (difference->guilty && !contrast->reason->is_packing)
        return text_format("build under rbpath run --pin %s", aspects_text(difference->guilty, ","));
    return contrast->reason->cure;
}

static void add_blame(struct buffer *out, const struct difference *difference)
{
    if (difference->is_chance)
        buffer_text(out, "  unsteady: it differs by chance, with nothing varied\n");
    else if (difference->is_unsteady)
        buffer_text(out, "  varies with nothing: any two builds differ\n");
    if (difference->guilty)
        buffer_format(out, "  varies with: %s\n", aspects_text(difference->guilty, ", "));
    if (difference->guilty_together)
        buffer_format(out, "  varies with several at once, among: %s\n",
                      aspects_text(difference->guilty_together, ", "));
}

static void add_contrast(struct buffer *out, bool advises, const struct difference *difference,
                         const struct contrast *contrast)
{
    strings where = {0};
    if (contrast->member)
        vec_push(&where, contrast->member);
    if (contrast->section)
        vec_push(&where, contrast->section);
    if (contrast->one)
        vec_push(&where, text_format("\"%s\" against \"%s\"", contrast->one, contrast->two));
    buffer_format(out, "  %s: %s\n", contrast->reason->kind, contrast->reason->description);
    if (where.count)
        buffer_format(out, "      %s\n", text_printable(strings_join(&where, ": ")));
    if (advises)
        buffer_format(out, "      cure: %s\n", cure_of(difference, contrast));
}

void summary_print_difference(const struct difference *difference, bool advises)
{
    struct buffer out = {0};
    buffer_format(&out, "%s differs\n", text_printable(difference->name));
    vec_each(contrast, &difference->others)
        if (contrast->reason == &reason_compiler)
            add_contrast(&out, advises, difference, contrast);
    add_blame(&out, difference);
    vec_each(leak, &difference->leaks.entries) {
        struct entry entry = *leak;
        if (!advises)
            entry.cure = NULL;
        if (!difference->only_inherits)
            report_entry_text(&out, "  ", "", &entry, report_wants_colour());
    }
    if (difference->objects.count)
        buffer_format(&out, "  from %s\n", text_printable(strings_join(&difference->objects, ", ")));
    vec_each(contrast, &difference->others)
        if (contrast->reason != &reason_compiler)
            add_contrast(&out, advises, difference, contrast);
    fputs(out.data, stdout);
}

json_t *summary_difference_json(const struct difference *difference)
{
    json_t *causes = json_array();
    strings guilty = aspects_names(difference->guilty | difference->guilty_together);
    vec_each(entry, &difference->leaks.entries)
        json_array_append_new(causes, report_entry_json(difference->name, entry, false));
    vec_each(contrast, &difference->others)
        json_array_insert_new(
            causes, contrast->reason == &reason_compiler ? 0 : json_array_size(causes),
            json_pack("{ss ss ss so so so so}", "kind", contrast->reason->kind, "cause",
                      contrast->reason->description, "cure", cure_of(difference, contrast), "member",
                      report_string(contrast->member), "section", report_string(contrast->section), "first",
                      report_string(contrast->one), "second", report_string(contrast->two)));
    return json_pack("{so so so so sb}", "file", report_string(difference->name), "causes", causes, "objects",
                     report_strings(&difference->objects), "variations", report_strings(&guilty), "unsteady",
                     difference->is_unsteady);
}

json_t *summary_differences_json(const struct comparison *comparison)
{
    json_t *differences = json_array();
    vec_each(difference, &comparison->differences)
        json_array_append_new(differences, summary_difference_json(difference));
    return differences;
}
