/* An inventory is a hash of all that an archive's members hold, and of nothing that the norm changes. The new
 * archive must have the old one's, so that a fault of ours is a refusal and not a loss. */
#ifndef RBCC_REWRITER_ARCHIVES_INVENTORY_H
#define RBCC_REWRITER_ARCHIVES_INVENTORY_H

#include "common/base/text.h"

#include <stdint.h>

typedef bool inventory_taker(struct span archive, uint64_t *inventory);

/* tar and cpio are read by libarchive, which shares no code with the repackers. */
inventory_taker inventory_of_tar, inventory_of_cpio, inventory_of_zip, inventory_of_ar;

#endif
