/* `rbpath verify --against`: builds once, with a record's pins and epoch, and compares the result with its
 * hashes. */
#ifndef RBCC_VERIFY_AGAINST_AGAINST_H
#define RBCC_VERIFY_AGAINST_AGAINST_H

#include "verify/verify.h"

/* Prints its own errors. */
enum outcome against_run(const struct verify_options *options);

#endif
