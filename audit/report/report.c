#include "audit/report/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

static const char *const spellings[] = {
    [SPELLED_PLAINLY] = "plain",        [SPELLED_AS_GUARD] = "guard",
    [SPELLED_WITH_HASHES] = "hashes",   [SPELLED_IN_UTF16] = "utf-16",
    [SPELLED_IN_UTF32] = "utf-32",      [SPELLED_IN_PIECES] = "pieces",
    [SPELLED_AS_SYMBOL] = "symbol",     [SPELLED_AS_IDENTIFIER] = "identifier",
    [SPELLED_WITH_ESCAPES] = "escaped", [SPELLED_WITH_BACKSLASHES] = "backslashes",
};

bool report_wants_colour(void)
{
    const char *never = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || (never && *never))
        return false;
    return !(terminal && text_equal(terminal, "dumb"));
}

static const char *painted(const char *text, const char *code, bool colour)
{
    if (colour)
        return text_format("\033[%sm%s\033[m", code, text_printable(text));
    return text_printable(text);
}

/* A string is shown from its path, with the drive or the rest of the name that the path is part of. */
static size_t shown_from(const struct finding *finding)
{
    const char *text = finding->text;
    size_t start = (size_t)(finding->path - text);
    bool in_name = finding->spelling == SPELLED_AS_GUARD || finding->spelling == SPELLED_AS_SYMBOL ||
                   finding->spelling == SPELLED_AS_IDENTIFIER;
    while (in_name && start && (isalnum((unsigned char)text[start - 1]) || text[start - 1] == '_'))
        start--;
    bool has_drive = start >= 2 && text[start - 1] == ':' && isupper((unsigned char)text[start - 2]);
    if (has_drive && (start == 2 || finding->spelling == SPELLED_WITH_BACKSLASHES))
        start -= 2;
    return start;
}

static const char *place_text(const struct finding *finding)
{
    const struct {
        const char *lead, *value;
    } holders[] = {
        {"", finding->attribute},     {"unit ", finding->unit},
        {"symbol ", finding->symbol}, {"macro ", finding->macro},
        {"in ", finding->header},     {"", finding->spelling ? spellings[finding->spelling] : NULL}};
    strings known = {0};
    for (size_t i = 0; i < COUNT(holders); i++)
        if (holders[i].value)
            vec_push(&known, text_format("%s%s", holders[i].lead, holders[i].value));
    return text_format("%s%s%s%s0x%" PRIx64 ": \"%s\"%s", text_or(finding->member, ""),
                       finding->member ? ": " : "", text_or(finding->section, ""),
                       finding->section ? "+" : "offset ", finding->offset + shown_from(finding),
                       finding->text + shown_from(finding),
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
    if (entry->cure)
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
    size_t start = shown_from(finding);
    return json_pack("{so so sI so so so ss so so so so so}", "member", report_string(finding->member),
                     "section", report_string(finding->section), "offset",
                     (json_int_t)finding->offset + (json_int_t)start, "string",
                     report_string(finding->text + start), "before",
                     report_string(text_copy(finding->text, start)), "root", report_string(finding->root),
                     "spelling", spellings[finding->spelling], "unit", report_string(finding->unit),
                     "attribute", report_string(finding->attribute), "symbol", report_string(finding->symbol),
                     "macro", report_string(finding->macro), "header", report_string(finding->header));
}

const char *report_entry_line(const struct entry *entry)
{
    return text_format("%s%s: %s; cure: %s", entry->cause->description,
                       entry->count > 1 ? text_format(" (%zu places)", entry->count) : "",
                       place_text(&entry->listed.at[0]), entry->cure);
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

json_t *report_strings(const strings *list)
{
    json_t *array = json_array();
    vec_each(item, list)
        json_array_append_new(array, report_string(*item));
    return array;
}

void report_print_json(json_t *document)
{
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(document);
}
