/* A stream gives bytes from memory, a file, a decoder or an archive's member, through a window of bounded
 * size. */
#ifndef RBCC_STREAM_H
#define RBCC_STREAM_H

#include "common/base/text.h"

#include <sys/types.h>

/* No more than this of a member is held in memory. The rest goes to a temporary file. */
enum { STREAM_LARGEST_HELD = 64 << 20 };

struct stream {
    /* Gives 0 at the end; or -1, and sets `failure`. NULL for memory and files. */
    ssize_t (*read)(struct stream *stream, char *out, size_t size);
    void *source;
    struct span memory; /* All of it. */
    bool is_file, has_holes;
    bool is_spilled; /* The file is a temporary one, which stream_close takes away. */
    int descriptor;
    uint64_t *budget; /* Bytes that may still be expanded; NULL for no limit. */

    struct buffer window;
    uint64_t position; /* The position of the window in the stream. */
    const char *failure;
    bool ended;
};

/* Grows the window to `size` bytes, or to the end. */
struct span stream_fill(struct stream *stream, size_t size);
/* Drops bytes from the window's start. */
void stream_consume(struct stream *stream, size_t size);
/* Moves on to a later position, which for memory or a mapped file may lie beyond the window. */
void stream_advance(struct stream *stream, uint64_t position);
/* If the window holds only zeros and a hole follows, moves it to the hole's end. */
void stream_skip_hole(struct stream *stream);
/* Moves past a run of zeros. False if nothing follows it. */
bool stream_skip_zeros(struct stream *stream);
/* Gives what lies from a position in the window to the end. The window may move in memory. */
bool stream_ahead(struct stream *stream, uint64_t position, struct span *bytes);
/* Gives up on the rest. */
void stream_abandon(struct stream *stream);
void stream_close(struct stream *stream);

#endif
