#include "formats/archive/stream.h"

#include "common/base/error.h"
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
    size = smaller(size, rest.size);
    memcpy(out, rest.data, size);
    return (ssize_t)size;
}

struct span stream_fill(struct stream *stream, size_t size)
{
    struct buffer *window = &stream->window;
    while (window->size < size && !stream->ended) {
        size_t before = window->size, step = smaller(size - before, STEP);
        ssize_t result = read_some(stream, stream->position + before, buffer_extend(window, step), step);
        size_t got = 0;
        if (result >= 0)
            got = (size_t)result;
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

bool stream_skip_zeros(struct stream *stream)
{
    for (struct span window; (window = stream_fill(stream, 1)).size && !window.data[0];) {
        size_t zeros = 0;
        for (window = stream_fill(stream, STEP); zeros < window.size && !window.data[zeros];)
            zeros++;
        stream_consume(stream, zeros);
        stream_skip_hole(stream);
    }
    return stream->window.size > 0;
}

static bool copy_rest(struct stream *stream, int descriptor)
{
    struct stream rest = *stream;
    rest.window = (struct buffer){0};
    rest.position += stream->window.size;
    bool done = file_write_descriptor(descriptor, buffer_span(&stream->window));
    while (done && stream_fill(&rest, STEP).size) {
        done = file_write_descriptor(descriptor, buffer_span(&rest.window));
        stream_consume(&rest, rest.window.size);
    }
    stream->failure = rest.failure;
    pool_free(rest.window.data);
    return done;
}

/* Makes it the stream of a temporary file, in which each byte has its old position. */
static bool spill(struct stream *stream)
{
    int descriptor = file_temporary();
    if (descriptor < 0)
        return false;
    lseek(descriptor, (off_t)stream->position, SEEK_SET);
    if (!copy_rest(stream, descriptor) || !file_map_descriptor(descriptor, "", &stream->memory)) {
        close(descriptor);
        return fail_in("a large member needs room in %s", file_temporary_root());
    }
    lseek(descriptor, (off_t)(stream->position + stream->window.size), SEEK_SET);
    stream->read = NULL;
    stream->budget = NULL;
    stream->descriptor = descriptor;
    stream->is_file = stream->is_spilled = true;
    return true;
}

bool stream_ahead(struct stream *stream, uint64_t position, struct span *bytes)
{
    if (stream->is_file && !stream->memory.size)
        file_map_descriptor(stream->descriptor, "", &stream->memory); /* A pipe has no size. */
    if (!stream->memory.size) {
        size_t offset = (size_t)(position - stream->position);
        *bytes = span_from(stream_fill(stream, offset + STREAM_LARGEST_HELD), offset);
        if (stream->ended)
            return true;
        if (!spill(stream))
            return false;
    }
    *bytes =
        span_from(stream->memory, position < stream->memory.size ? (size_t)position : stream->memory.size);
    return true;
}

void stream_abandon(struct stream *stream)
{
    stream_consume(stream, stream->window.size);
    stream->ended = true;
}

void stream_close(struct stream *stream)
{
    if (!stream->is_spilled)
        return;
    file_unmap(stream->memory);
    close(stream->descriptor);
    *stream = (struct stream){.ended = true, .position = stream->position, .failure = stream->failure};
}
