/* date, under the pins `clock` and `dates`. */
#ifndef RBCC_WRAPPERS_PINNED_DATE_H
#define RBCC_WRAPPERS_PINNED_DATE_H

#include "common/base/text.h"

/* Edits a call that asks for the present, or for a file's date, so that it gives the epoch. */
void date_pin(strings *words);

#endif
