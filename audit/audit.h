/* An audit searches files and trees for build paths, on all cores, and prints a report. */
#ifndef RBCC_AUDIT_H
#define RBCC_AUDIT_H

#include "audit/scan.h"
#include "common/os/parallel.h"
#include "common/os/tree.h"

enum audit_form { AUDIT_AS_TEXT, AUDIT_AS_JSON, AUDIT_AS_SARIF };

struct audit_output {
    enum audit_form form;
    const char *new_baseline; /* If set, the findings are written there instead. */
};

enum outcome audit_paths(struct audit_options *options, const strings *paths, unsigned jobs,
                         const struct audit_output *output);
/* Audits files that are listed already. It prints findings as text, without notes or a summary. */
enum outcome audit_entries(struct audit_options *options, const tree *entries, unsigned jobs);

#endif
