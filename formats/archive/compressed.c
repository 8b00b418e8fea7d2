/* Compressed streams. Members that follow each other are one stream, as they are for gzip -d. */
#include "formats/archive/gzip.h"
#include "formats/archive/openers.h"

enum { STEP = 1 << 17 };

struct expansion {
    struct walker *walker;
    struct stream *input;
    const struct format *format;
    struct decoder *decoder; /* NULL between members. */
    size_t used;             /* The bytes of the input's window that have been decoded. */
    bool has_begun;
    uint64_t produced;
};

static bool start_member(struct expansion *state)
{
    enum { ANY_MAGIC = 32, LONGEST_HEADER = 1 << 17 };
    const struct format *format = state->format;
    stream_consume(state->input, state->used);
    state->used = 0;
    struct span head = stream_fill(state->input, ANY_MAGIC);
    if (state->has_begun && (format->is_guess || magic_embedded_format(head) != format))
        return false;
    if (format->decoder == DECODER_GZIP)
        state->walker->visitor->metadata(state->walker,
                                         gzip_header(stream_fill(state->input, LONGEST_HEADER)));
    state->decoder = decoder_new(format->decoder, state->walker->limit);
    return state->has_begun = true;
}

static ssize_t damaged(struct stream *stream, const char *cause)
{
    const struct expansion *state = stream->source;
    /* A stream inside other bytes may go on elsewhere, but a whole file that has decoded so far is no guess.
     */
    enum { BEYOND_CHANCE = 8 << 10 };
    if (state->format->is_guess && (state->format->extent || state->produced < BEYOND_CHANCE))
        return 0;
    if (state->input->failure)
        stream->failure = state->input->failure;
    else
        stream->failure = text_format("damaged %s data: %s", state->format->name, cause);
    return -1;
}

static ssize_t expand(struct stream *stream, char *out, size_t room)
{
    struct expansion *state = stream->source;
    for (;;) {
        if (!state->decoder && !start_member(state))
            return 0;
        if (state->used == state->input->window.size) {
            stream_consume(state->input, state->used);
            stream_fill(state->input, STEP);
            state->used = 0;
        }
        struct span input = span_from(buffer_span(&state->input->window), state->used);
        size_t size = room, offered = input.size;
        enum decoded result = decoder_step(state->decoder, &input, out, &size);
        state->used += offered - input.size;
        state->produced += size;
        if (size && state->format->is_guess && result != DECODED_ALL) /* A failure will come again. */
            return (ssize_t)size;
        if (result == DECODED_BAD_CHECKSUM || result == DECODED_DAMAGE)
            return damaged(stream, result == DECODED_DAMAGE ? "it does not decode" : "bad checksum");
        if (result == DECODED_ALL) {
            decoder_free(state->decoder);
            state->decoder = NULL;
        } else if (!size && input.size == offered) {
            return damaged(stream, "it is cut short");
        }
        if (size)
            return (ssize_t)size;
    }
}

void compressed_open(struct walker *walker, struct stream *stream, const struct format *format)
{
    struct expansion state = {walker, stream, format, NULL, 0, false, 0};
    struct stream inner = {.read = expand, .source = &state, .budget = &walker->budget};
    uint64_t *budget = stream->budget;
    if (format->lead)
        stream_consume(stream, format->lead(stream_fill(stream, MAGIC_HEAD)));
    stream->budget = NULL; /* Only the bytes of the innermost stream count against the limit. */
    walker->visitor->member(walker, format, &(struct member_header){0}, &inner);
    stream_close(&inner);
    stream->budget = budget;
    stream->failure = NULL; /* The inner stream has reported it. */
    pool_free(inner.window.data);
    bool is_whole = !state.decoder && state.has_begun;
    if (state.decoder)
        decoder_free(state.decoder);
    if (is_whole || format->is_guess)
        stream_consume(stream, state.used);
    else
        stream_abandon(stream);
}
