/* The walker's readers, one for each way of packing. Each does what walker_open says. */
#ifndef RBCC_ARCHIVE_OPENERS_H
#define RBCC_ARCHIVE_OPENERS_H

#include "formats/archive/walker.h"

typedef void opener(struct walker *walker, struct stream *stream, const struct format *format);

opener library_open, library_open_indexed, compressed_open, squashfs_open, envelope_open_rpm,
    envelope_open_uimage, envelope_open_skippable;

#endif
