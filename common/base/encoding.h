/* Text between UTF-8 and the wide encodings. */
#ifndef RBCC_ENCODING_H
#define RBCC_ENCODING_H

#include "common/base/text.h"

enum encoding { ENCODING_UTF8, ENCODING_UTF16LE, ENCODING_UTF16BE, ENCODING_UTF32LE };

/* Appends to `out`. False, with nothing appended, if the text is not valid. UTF-32 is only written. */
bool encoding_convert(struct span text, enum encoding from, enum encoding to, struct buffer *out);

#endif
