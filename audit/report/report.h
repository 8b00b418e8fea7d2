/* A report shows the findings of an audit, as text or as JSON. */
#ifndef RBCC_REPORT_H
#define RBCC_REPORT_H

#include "audit/scan.h"

#include <jansson.h>

enum { REPORT_JSON_VERSION = 1 };

/* `label` starts the first line, and `indent` each line. */
void report_entry_text(struct buffer *out, const char *indent, const char *label, const struct entry *entry,
                       bool colour);
const char *report_entry_line(const struct entry *entry);
json_t *report_entry_json(const char *path, const struct entry *entry, bool list_all);
/* Bytes that are not UTF-8 become \xNN. NULL becomes null. */
json_t *report_string(const char *text);
json_t *report_strings(const strings *list);
/* Prints the document and frees it. */
void report_print_json(json_t *document);
bool report_wants_colour(void);

#endif
