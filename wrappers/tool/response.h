/* Response files: `@file` stands for the words in that file. */
#ifndef RBCC_RESPONSE_H
#define RBCC_RESPONSE_H

#include "common/base/text.h"

/* Appends the words that `word` stands for: itself, unless it names a readable file. False if it never ends.
 * `as_shell` chooses gcc 15's reading of backslashes. */
bool response_expand(const char *word, bool as_shell, strings *words);
/* An `@file` word for these words, or NULL. The file is in memory and is inherited. */
const char *response_make(const strings *words);

#endif
