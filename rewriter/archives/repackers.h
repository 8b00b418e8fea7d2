/* A repacker brings one format of archive to the norm. Each takes its archive off the front of `rest`, and
 * adds the new one to `out`. It fails, with the cause, on whatever it does not know to be safe. */
#ifndef RBCC_REWRITER_ARCHIVES_REPACKERS_H
#define RBCC_REWRITER_ARCHIVES_REPACKERS_H

#include "formats/archive/spool.h"
#include "rewriter/archives/norm.h"

typedef bool repacker(struct span *rest, const struct norm *norm, struct spool *out);

repacker repack_tar, repack_cpio, repack_zip, repack_ar;

/* True if the bytes are a zip file, alone or behind a program or a script. */
bool repack_is_zip(struct span bytes);

#endif
