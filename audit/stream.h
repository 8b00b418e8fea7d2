/* Bytes from memory, a file or an archive's member, read through a window of bounded size. */
#ifndef RBCC_STREAM_H
#define RBCC_STREAM_H

#include "common/text.h"

struct archive;

struct stream {
    struct span memory;
    bool is_file;
    int descriptor;
    struct archive *archive; /* If not NULL. */
    uint64_t *budget;        /* Bytes that may still be expanded; NULL for no limit. */

    struct buffer window;
    uint64_t position; /* Of the window. */
    const char *failure;
    bool ended;
};

/* Grows the window to `size` bytes, or to the end. */
struct span stream_fill(struct stream *stream, size_t size);
/* Drops bytes from the window's start. */
void stream_consume(struct stream *stream, size_t size);
/* Makes the stream the input of an archive reader. Returns libarchive's status. */
int stream_feed(struct stream *stream, struct archive *reader);

#endif
