/* Text from one encoding to another, by iconv's names for them. */
#ifndef RBCC_ENCODING_H
#define RBCC_ENCODING_H

#include "common/text.h"

/* Appends to `out`. False, with nothing appended, if the text is not valid or would lose something. */
bool encoding_convert(struct span text, const char *from, const char *to, struct buffer *out);

#endif
