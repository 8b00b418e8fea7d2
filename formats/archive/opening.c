#include "formats/archive/opening.h"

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
