/* Differences as text and as JSON. */
#ifndef RBCC_SUMMARY_H
#define RBCC_SUMMARY_H

#include "audit/report/report.h"
#include "verify/compare.h"

void summary_print_difference(const struct difference *difference);
json_t *summary_difference_json(const struct difference *difference);
void summary_print_differences(const struct comparison *comparison);
json_t *summary_differences_json(const struct comparison *comparison);
json_t *summary_strings_json(const strings *list);

#endif
