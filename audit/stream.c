#include "audit/stream.h"

#include <archive.h>
#include <errno.h>
#include <unistd.h>

enum { STEP = 1 << 17 };

static ssize_t read_some(struct stream *stream, char *out, size_t size)
{
    if (stream->archive)
        return archive_read_data(stream->archive, out, size);
    if (stream->is_file)
        return read(stream->descriptor, out, size);
    size = size < stream->memory.size ? size : stream->memory.size;
    if (size)
        memcpy(out, stream->memory.data, size);
    stream->memory = span_from(stream->memory, size);
    return (ssize_t)size;
}

struct span stream_fill(struct stream *stream, size_t size)
{
    struct buffer *window = &stream->window;
    while (window->size < size && !stream->ended) {
        size_t before = window->size, step = size - before < STEP ? size - before : STEP;
        ssize_t got = read_some(stream, buffer_extend(window, step), step);
        const char *cause = got >= 0          ? NULL
                            : stream->archive ? archive_error_string(stream->archive)
                                              : strerror(errno);
        if (got < 0)
            stream->failure = cause ? cause : "damaged";
        got = got < 0 ? 0 : got;
        buffer_truncate(window, before + (size_t)got);
        if (stream->budget)
            *stream->budget -= *stream->budget < (uint64_t)got ? *stream->budget : (uint64_t)got;
        stream->ended = !got || (stream->budget && !*stream->budget);
    }
    return buffer_span(window);
}

void stream_consume(struct stream *stream, size_t size)
{
    if (!size)
        return;
    memmove(stream->window.data, stream->window.data + size, stream->window.size - size);
    buffer_truncate(&stream->window, stream->window.size - size);
    stream->position += size;
}

struct feed {
    struct stream *stream;
    size_t handed_out;
};

static la_ssize_t next_block(struct archive *reader, void *context, const void **block)
{
    struct feed *feed = context;
    stream_consume(feed->stream, feed->handed_out);
    struct span window = stream_fill(feed->stream, STEP);
    *block = window.data;
    feed->handed_out = window.size;
    if (window.size || !feed->stream->failure)
        return (la_ssize_t)window.size;
    archive_set_error(reader, EIO, "%s", feed->stream->failure);
    return -1;
}

int stream_feed(struct stream *stream, struct archive *reader)
{
    struct feed *feed = pool_alloc(1, sizeof *feed);
    feed->stream = stream;
    return archive_read_open(reader, feed, NULL, next_block, NULL);
}
