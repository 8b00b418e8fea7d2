/* A checksum is a standard hash of a file, such as SHA-256, in the hexadecimal form in which lists of sums
 * give it. */
#ifndef RBCC_COMMON_BASE_CHECKSUM_H
#define RBCC_COMMON_BASE_CHECKSUM_H

#include "common/base/text.h"

enum checksum_kind {
    CHECKSUM_MD5,
    CHECKSUM_SHA1,
    CHECKSUM_SHA224,
    CHECKSUM_SHA256,
    CHECKSUM_SHA384,
    CHECKSUM_SHA512,
    CHECKSUM_KINDS
};

enum { CHECKSUM_LONGEST = 128 };

/* The kind whose text has this many digits, or CHECKSUM_KINDS. */
enum checksum_kind checksum_kind_of(size_t digits);
const char *checksum_of_bytes(enum checksum_kind kind, struct span bytes);
/* These two give NULL if the file cannot be read. */
const char *checksum_of_descriptor(enum checksum_kind kind, int descriptor);
const char *checksum_of_file(enum checksum_kind kind, const char *path);

#endif
