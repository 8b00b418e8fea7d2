#include "audit/report/sarif.h"

#include "audit/report/baseline.h"
#include "common/base/hash.h"
#include "common/base/version.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <ctype.h>

static const char *uri_of(const char *path)
{
    struct buffer out = {0};
    buffer_text(&out, path[0] == '/' ? "file://" : "");
    for (const char *at = path_normal(path); *at; at++)
        buffer_format(&out, isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X",
                      (unsigned char)*at);
    return buffer_string(&out);
}

/* In a message, braces mark an argument and brackets a link. */
static json_t *message_of(const char *text)
{
    static const char *const escapes[][2] = {{"{", "{{"}, {"}", "}}"}, {"[", "\\["}, {"]", "\\]"}};
    struct span escaped = span_of(text);
    for (size_t i = 0; i < COUNT(escapes); i++)
        escaped = span_replace(escaped, escapes[i][0], escapes[i][1]);
    return json_pack("{so}", "text", report_string(escaped.data));
}

/* GitHub wants a line even for a binary file or a member, and those get the first. */
static json_t *region_of(const char *path, const struct finding *finding)
{
    json_int_t line = 1;
    struct span text;
    if (!finding->member && finding->holder == HELD_IN_FILE && file_map(path, &text)) {
        for (size_t i = 0; i < text.size && i < finding->offset; i++)
            line += text.data[i] == '\n';
        file_unmap(text);
    }
    return json_pack("{sI sI si si}", "startLine", line, "endLine", line, "startColumn", 1, "endColumn", 2);
}

json_t *sarif_result(const struct scan *scan, const struct entry *entry)
{
    const struct finding *first = &entry->listed.at[0];
    const char *key = baseline_key(scan->options, scan->name, first->member, entry->cause->kind, first);
    return json_pack("{ss ss so s[{s{s{ss} so}}] s{ss} so}", "ruleId", entry->cause->kind, "level",
                     entry->cause->is_note ? "note" : "error", "message",
                     message_of(report_entry_line(entry)), "locations", "physicalLocation",
                     "artifactLocation", "uri", uri_of(scan->path), "region", region_of(scan->path, first),
                     "partialFingerprints", "rbccFinding/v1", hash_name(span_of(key)), "properties",
                     report_entry_json(scan->path, entry, scan->options->list_all));
}

json_t *sarif_document(json_t *results, json_t *errors)
{
    json_t *rules = json_array(), *notices = json_array(), *each;
    strings kinds = {0};
    size_t i;
    json_array_foreach(results, i, each) {
        const char *kind = json_string_value(json_object_get(each, "ruleId"));
        if (strings_contain(&kinds, kind))
            continue;
        vec_push(&kinds, kind);
        json_array_append_new(rules,
                              json_pack("{ss s{sO}}", "id", kind, "shortDescription", "text",
                                        json_object_get(json_object_get(each, "properties"), "cause")));
    }
    json_array_foreach(errors, i, each)
        json_array_append_new(
            notices, json_pack("{ss so}", "level", "error", "message", message_of(json_string_value(each))));
    json_decref(errors);
    return json_pack("{ss ss s[{s{s{ss ss so}} s[{sb so}] so}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                     "driver", "name", "rbpath", "version", RBCC_VERSION, "rules", rules, "invocations",
                     "executionSuccessful", !json_array_size(notices), "toolExecutionNotifications", notices,
                     "results", results);
}
