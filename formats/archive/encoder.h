/* An encoder compresses bytes as gzip, xz, zstd or bzip2. The result depends only on the bytes, on the few
 * settings that the old stream's header shows, and on the version of the library. */
#ifndef RBCC_FORMATS_ARCHIVE_ENCODER_H
#define RBCC_FORMATS_ARCHIVE_ENCODER_H

#include "formats/archive/decoder.h"
#include "formats/archive/spool.h"

/* `model` is a stream of the same kind. What a decoder may depend on, such as xz's checksum, is taken from
 * it. */
bool encoder_write(enum decoder_kind kind, struct span model, struct span plain, struct spool *out);
/* The header of a gzip stream like `model`, with no name, comment, date or system. */
void encoder_write_gzip_header(struct span model, struct spool *out);

#endif
