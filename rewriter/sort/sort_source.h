/* Sorts the tables in a generated C source. Only whole rows and whole tables move. */
#ifndef RBCC_SORT_SORT_SOURCE_H
#define RBCC_SORT_SORT_SOURCE_H

#include "rewriter/sort/order.h"

bool sort_source(struct span text, const orders *rules, struct buffer *out, struct sorting *result);

#endif
