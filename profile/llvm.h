/* Between clang's profiles and a recording, by way of llvm-profdata and its text format. */
#ifndef RBCC_LLVM_H
#define RBCC_LLVM_H

#include "profile/recording.h"

bool llvm_is_profile(struct span head);
/* Adds the object RECORDING_PROGRAM. */
bool llvm_parse_text(struct span text, struct recording *recording);
/* Merges raw or indexed profiles into a recording, whose compiler may be known. */
bool llvm_read(const strings *paths, struct recording *recording);
/* Writes an indexed profile. `compiler` is the path of clang. */
bool llvm_write(const struct recording *recording, const char *compiler, const char *path);

#endif
