/* Has rbpath pin an archive for a packer's wrapper. Whatever goes wrong, the archive stays whole and the run
 * is told. */
#ifndef RBCC_WRAPPERS_PINNED_PINNING_H
#define RBCC_WRAPPERS_PINNED_PINNING_H

#include "common/base/text.h"

#include <sys/stat.h>

enum { PINNING_HEAD = 512 };
/* Set beside the wishes that a packer leaves for a compressor, since it may have none. */
#define PINNING_ANNOUNCED ((uint64_t)1 << 32)

/* Tells the run that this archive is not pinned, and why. */
void pinning_refuse(const char *name, const char *why);
/* True for a regular file that this run has written. */
bool pinning_is_new(const struct stat *status);
/* The pinned form of what a regular file holds from its position on, in a temporary file; or -1 if it is to
 * stay as it is. */
int pinning_convert(const char *name, int archive);
/* Pins a file that the build may have indexed or signed already. */
void pinning_rewrite(const char *path);
/* Reads until the head is full or the stream has ended. */
struct span pinning_read_head(int input);
/* Writes `head` and the rest of `input` to `output`, pinned if that can be done. False if `output` fails. */
bool pinning_filter(const char *name, struct span head, int input, int output);
/* The key under which a packer leaves its wishes for the compressor that reads this head. */
uint64_t pinning_key(struct span head);

#endif
