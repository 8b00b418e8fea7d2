/* A gzip file of one member, in memory. */
#ifndef RBCC_GZIP_H
#define RBCC_GZIP_H

#include "common/base/text.h"

struct gzip {
    struct span header;
    struct buffer contents;
};

/* With its name, comment and extra field, as far as the bytes go. */
struct span gzip_header(struct span file);
/* False for anything else: damage, several members, an extra field, which may index the stream, or contents
 * of more than `most` bytes. `is_wanted` sees the first block, and can spare the rest. */
bool gzip_open(struct gzip *gzip, struct span file, size_t most, bool (*is_wanted)(struct span head));
/* Appends a file with the old header and new contents. */
bool gzip_write(const struct gzip *gzip, struct span contents, struct buffer *out);

#endif
