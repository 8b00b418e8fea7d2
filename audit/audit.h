/* Audits files and trees on all cores, and prints the report. */
#ifndef RBCC_AUDIT_H
#define RBCC_AUDIT_H

#include "audit/scan.h"
#include "common/os/parallel.h"

enum audit_form { AUDIT_AS_TEXT, AUDIT_AS_JSON, AUDIT_AS_SARIF };

struct audit_output {
    enum audit_form form;
    const char *new_baseline; /* If set, the findings are written there instead. */
    bool is_quiet;            /* No summary. */
};

enum outcome audit_paths(struct audit_options *options, const strings *paths, unsigned jobs,
                         const struct audit_output *output);

#endif
