/* Audits how a container describes a member: its name, its links and its attributes. */
#ifndef RBCC_AUDIT_MEMBER_H
#define RBCC_AUDIT_MEMBER_H

#include "audit/scan.h"

void member_scan_header(struct scan *scan, const struct member_header *header);

#endif
