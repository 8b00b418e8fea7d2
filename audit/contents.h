/* Audits a file's contents, and whatever is packed inside them. This is the audit's visitor of the walker. */
#ifndef RBCC_AUDIT_CONTENTS_H
#define RBCC_AUDIT_CONTENTS_H

#include "audit/scan.h"
#include "common/os/tree.h"

/* Audits a regular file or a symbolic link. */
void contents_scan_entry(struct scan *scan, const struct tree_entry *entry);
/* Scans writable bytes in memory. */
void contents_scan_memory(struct scan *scan, struct span bytes);

#endif
