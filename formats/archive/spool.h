/* A spool collects bytes of any size in bounded memory: what does not fit goes to a temporary file. */
#ifndef RBCC_FORMATS_ARCHIVE_SPOOL_H
#define RBCC_FORMATS_ARCHIVE_SPOOL_H

#include "common/base/text.h"

#include <stdint.h>

struct spool {
    struct buffer held; /* What is not in the file yet. */
    int descriptor;     /* -1 while all is in memory. */
    uint64_t size;
    struct span mapping;
    bool has_failed; /* The error is set, and spool_view reports it. */
};

struct spool spool_new(void);
void spool_add(struct spool *spool, const void *data, size_t size);
/* The same for bytes of any size that lie in a mapped file. Their pages are given back on the way. */
void spool_add_mapped(struct spool *spool, struct span bytes);
/* Adds the bytes of another spool from `start` to `end`. */
bool spool_add_part(struct spool *spool, struct spool *from, uint64_t start, uint64_t end);
/* Adds zeros until the bytes since `start` are a multiple of `unit`. */
void spool_pad(struct spool *spool, uint64_t start, size_t unit);
/* All that it holds. The view lasts until more is added. */
bool spool_view(struct spool *spool, struct span *bytes);
/* Gives back the pages of a view, or of a mapped file, that were read. Small inputs are left alone, since
 * they may lie in ordinary memory. */
void spool_release_pages(struct span whole);
void spool_close(struct spool *spool);

/* No more than this is held in memory, so any larger span of an archive lies in a mapped file. */
enum { SPOOL_LARGEST_HELD = 4 << 20 };

#endif
