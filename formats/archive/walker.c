#include "formats/archive/walker.h"

#include "formats/archive/openers.h"

static opener *const openers[PACKING_COUNT] = {
    [PACKED_ARCHIVE] = library_open,
    [PACKED_INDEXED_ARCHIVE] = library_open_indexed,
    [PACKED_FILTER] = library_open,
    [PACKED_STREAM] = compressed_open,
    [PACKED_SKIPPABLE] = envelope_open_skippable,
    [PACKED_RPM] = envelope_open_rpm,
    [PACKED_SQUASHFS] = squashfs_open,
    [PACKED_UIMAGE] = envelope_open_uimage,
};

bool walker_can_open(const struct format *format)
{
    return format && openers[format->packing];
}

void walker_open(struct walker *walker, struct stream *stream, const struct format *format)
{
    /* The window starts here, so that it outlives the scope of each member. */
    stream_fill(stream, MAGIC_HEAD);
    openers[format->packing](walker, stream, format);
}

bool walker_spend(struct walker *walker, uint64_t size)
{
    if (size > walker->budget)
        size = walker->budget;
    walker->budget -= size;
    return walker->budget > 0;
}

struct span walker_hold(struct walker *walker, struct stream *stream)
{
    struct span bytes;
    if (stream_ahead(stream, stream->position, &bytes))
        return bytes;
    walker->visitor->damage(walker);
    stream_abandon(stream);
    return span_of("");
}
