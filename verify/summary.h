/* Differences as text and as JSON. */
#ifndef RBCC_SUMMARY_H
#define RBCC_SUMMARY_H

#include "audit/report/report.h"
#include "verify/compare.h"

/* With `advises`, each cause has its usual cure. verify leaves that out, and prints the cure that it has
 * tried. */
void summary_print_difference(const struct difference *difference, bool advises);
json_t *summary_difference_json(const struct difference *difference);
json_t *summary_differences_json(const struct comparison *comparison);

#endif
