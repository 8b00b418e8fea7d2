/* LLVM bitcode, whose strings are packed into bits and so are invisible to a search of its bytes. */
#ifndef RBCC_BITCODE_H
#define RBCC_BITCODE_H

#include "common/base/text.h"

bool bitcode_is(struct span bytes);
/* Appends the text in every record, each string followed by a NUL. */
bool bitcode_strings(struct span bytes, struct buffer *out);

#endif
