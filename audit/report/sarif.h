/* Findings as SARIF 2.1.0, which code hosts show beside a change. */
#ifndef RBCC_SARIF_H
#define RBCC_SARIF_H

#include "audit/report/report.h"

json_t *sarif_result(const struct scan *scan, const struct entry *entry);
/* Takes both arrays over. The errors are strings. */
json_t *sarif_document(json_t *results, json_t *errors);

#endif
