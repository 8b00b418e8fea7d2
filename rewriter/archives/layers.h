/* The layers of a file are its compression, the archive inside that, and any further archives that follow, as
 * in an initrd. This takes them apart, has each archive brought to the norm, and puts them together again. */
#ifndef RBCC_REWRITER_ARCHIVES_LAYERS_H
#define RBCC_REWRITER_ARCHIVES_LAYERS_H

#include "formats/archive/spool.h"
#include "rewriter/archives/norm.h"

enum layers_kind {
    LAYERS_NO_ARCHIVE,
    LAYERS_KNOWN,
    LAYERS_FOREIGN, /* An archive or image that only its own tool can make repeat. The error says how. */
};

enum layers_kind layers_kind(struct span file);
/* What is written has been read back, and holds what the file held. */
bool layers_repack(struct span file, const struct norm *norm, struct spool *out);

/* In steps, so that neither needs to be in memory at once. */
bool layers_are_equal(struct span one, struct span two);

#endif
