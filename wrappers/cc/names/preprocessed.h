/* Maps the file names in the output of -E. The inputs were given by their aliases, so an alias in the text
 * can only have come from __FILE__ or its kin, and a literal that holds the real path stays. */
#ifndef RBCC_PREPROCESSED_H
#define RBCC_PREPROCESSED_H

#include "wrappers/cc/names/spelling.h"

/* Line markers get the caller's names, as they do under the flag. */
struct span preprocessed_map(const struct spelling *spelling, struct span text);

#endif
