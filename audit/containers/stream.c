#include "audit/containers/stream.h"

#include "common/os/file.h"

#include <errno.h>
#include <unistd.h>

enum { STEP = 1 << 17 };

static ssize_t read_some(struct stream *stream, uint64_t position, char *out, size_t size)
{
    if (stream->read)
        return stream->read(stream, out, size);
    if (stream->is_file) {
        ssize_t got = read(stream->descriptor, out, size);
        if (got < 0)
            stream->failure = strerror(errno);
        return got;
    }
    if (position >= stream->memory.size)
        return 0;
    struct span rest = span_from(stream->memory, (size_t)position);
    size = size < rest.size ? size : rest.size;
    memcpy(out, rest.data, size);
    return (ssize_t)size;
}

struct span stream_fill(struct stream *stream, size_t size)
{
    struct buffer *window = &stream->window;
    while (window->size < size && !stream->ended) {
        size_t before = window->size, step = size - before < STEP ? size - before : STEP;
        ssize_t result = read_some(stream, stream->position + before, buffer_extend(window, step), step);
        size_t got = result < 0 ? 0 : (size_t)result;
        buffer_truncate(window, before + got);
        if (stream->budget)
            *stream->budget -= *stream->budget < got ? *stream->budget : got;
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

void stream_advance(struct stream *stream, uint64_t position)
{
    if (position <= stream->position)
        return;
    if (position - stream->position <= stream->window.size) {
        stream_consume(stream, (size_t)(position - stream->position));
        return;
    }
    stream_consume(stream, stream->window.size);
    stream->position = position;
    if (stream->is_file)
        lseek(stream->descriptor, (off_t)position, SEEK_SET);
}

void stream_skip_hole(struct stream *stream)
{
    const struct buffer *window = &stream->window;
    if (!stream->has_holes || stream->ended)
        return;
    if (window->size && (window->data[0] || memcmp(window->data, window->data + 1, window->size - 1) != 0))
        return;
    off_t here = (off_t)(stream->position + window->size), next = lseek(stream->descriptor, here, SEEK_DATA);
    if (next < 0 && errno == ENXIO)
        next = lseek(stream->descriptor, 0, SEEK_END);
    if (next > here)
        stream->position += (uint64_t)(next - here);
}

struct span stream_ahead(struct stream *stream, uint64_t position, bool *is_all)
{
    if (stream->is_file && !stream->memory.size)
        file_map_descriptor(stream->descriptor, "", &stream->memory); /* A pipe has no size. */
    *is_all = true;
    if (position < stream->memory.size)
        return span_from(stream->memory, (size_t)position);
    size_t offset = (size_t)(position - stream->position);
    struct span window = stream_fill(stream, offset + STREAM_LARGEST_HELD);
    *is_all = stream->ended;
    return span_from(window, offset);
}
