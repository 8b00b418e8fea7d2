/* Compilers' options that rbcc does not act on, but must recognise. */
#ifndef RBCC_OPTION_NAMES_H
#define RBCC_OPTION_NAMES_H

#include "common/base/text.h"

/* How many of the words that follow are the option's values. */
unsigned option_names_value_count(const char *word);
/* True if it reads and writes no file of its own, and looks neither at names nor at the working directory. */
bool option_names_is_inert(const char *word);

#endif
