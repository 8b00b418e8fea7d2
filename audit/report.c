#include "audit/report.h"

#include <inttypes.h>
#include <unistd.h>

static const char *const spellings[] = {
    [SPELLED_PLAINLY] = "plain",    [SPELLED_AS_GUARD] = "guard",  [SPELLED_WITH_HASHES] = "hashes",
    [SPELLED_IN_UTF16] = "utf-16",  [SPELLED_IN_UTF32] = "utf-32", [SPELLED_IN_PIECES] = "pieces",
    [SPELLED_AS_SYMBOL] = "symbol",
};

bool report_wants_colour(void)
{
    const char *never = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(never && *never) && !(terminal && text_equal(terminal, "dumb"));
}

static const char *painted(const char *text, const char *code, bool colour)
{
    return colour ? text_format("\033[%sm%s\033[m", code, text_printable(text)) : text_printable(text);
}

static const char *place_text(const struct finding *finding)
{
    const struct {
        const char *lead, *value;
    } holders[] = {{"", finding->attribute},
                   {"unit ", finding->unit},
                   {"symbol ", finding->symbol},
                   {"macro ", finding->macro},
                   {"", finding->spelling ? spellings[finding->spelling] : NULL}};
    strings known = {0};
    for (size_t i = 0; i < COUNT(holders); i++)
        if (holders[i].value)
            vec_push(&known, text_format("%s%s", holders[i].lead, holders[i].value));
    return text_format("%s%s%s%s0x%" PRIx64 ": \"%s\"%s", finding->member ? finding->member : "",
                       finding->member ? ": " : "", finding->section ? finding->section : "",
                       finding->section ? "+" : "offset ", finding->offset, finding->text,
                       known.count ? text_format(" (%s)", strings_join(&known, ", ")) : "");
}

void report_entry_text(struct buffer *out, const char *indent, const char *label, const struct entry *entry,
                       bool colour)
{
    const struct cause *cause = entry->cause;
    buffer_format(out, "%s%s%s%s%s: %s%s\n", indent, painted(label, "1", colour), *label ? ": " : "",
                  cause->is_note ? "note: " : "", painted(cause->kind, cause->is_note ? "36" : "31", colour),
                  cause->description, entry->count > 1 ? text_format(" (%zu places)", entry->count) : "");
    vec_each(finding, &entry->listed)
        buffer_format(out, "%s    %s\n", indent, text_printable(place_text(finding)));
    buffer_format(out, "%s    cure: %s\n", indent, painted(entry->cure, "32", colour));
}

json_t *report_string(const char *text)
{
    if (!text)
        return json_null();
    struct buffer valid = {0};
    for (size_t length; *text; text += length ? length : 1) {
        if ((length = text_utf8_length(text)))
            buffer_add(&valid, text, length);
        else
            buffer_format(&valid, "\\x%02x", (unsigned char)*text);
    }
    return json_string(buffer_string(&valid));
}

static json_t *place_json(const struct finding *finding)
{
    return json_pack("{so so sI so so ss so so so so}", "member", report_string(finding->member), "section",
                     report_string(finding->section), "offset", (json_int_t)finding->offset, "string",
                     report_string(finding->text), "root", report_string(finding->root), "spelling",
                     spellings[finding->spelling], "unit", report_string(finding->unit), "attribute",
                     report_string(finding->attribute), "symbol", report_string(finding->symbol), "macro",
                     report_string(finding->macro));
}

json_t *report_entry_json(const char *path, const struct entry *entry, bool list_all)
{
    json_t *object = json_pack("{so ss ss so sb sI}", "file", report_string(path), "kind", entry->cause->kind,
                               "cause", entry->cause->description, "cure", report_string(entry->cure), "note",
                               entry->cause->is_note, "count", (json_int_t)entry->count);
    json_object_update_new(object, place_json(&entry->listed.at[0]));
    if (!list_all)
        return object;
    json_t *places = json_array();
    vec_each(finding, &entry->listed)
        json_array_append_new(places, place_json(finding));
    json_object_set_new(object, "places", places);
    return object;
}

void report_print_json(json_t *document)
{
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(document);
}
