/* Opens a file and whatever is packed inside it, as streams, so that nothing reaches the disk. */
#ifndef RBCC_CONTAINER_H
#define RBCC_CONTAINER_H

#include "audit/scan.h"
#include "common/os/tree.h"

/* Audits a regular file or a symbolic link. */
void container_scan_entry(struct scan *scan, const struct tree_entry *entry);
/* The same for writable bytes in memory. */
void container_scan_memory(struct scan *scan, struct span bytes);

#endif
