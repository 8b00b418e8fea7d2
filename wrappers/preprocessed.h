/* Maps the file names in a preprocessor's output. The inputs were given by their aliases, so an alias in the
 * text can only have come from __FILE__ or its kin, and a literal that holds the real path stays. */
#ifndef RBCC_PREPROCESSED_H
#define RBCC_PREPROCESSED_H

#include "wrappers/spelling.h"

struct preprocessed {
    struct buffer text;
    bool changed; /* Outside the line markers. */
};

/* Line markers get the caller's names, mapped by `markers`. */
struct preprocessed preprocessed_map(struct span text, const struct spelling *spelling, const map *macros,
                                     const map *markers);
/* A line marker for the first line of a file. */
const char *preprocessed_marker(const char *path);

#endif
