/* Audits files and trees on all cores, and prints the report. */
#ifndef RBCC_AUDIT_H
#define RBCC_AUDIT_H

#include "audit/scan.h"
#include "common/parallel.h"

enum outcome audit_paths(struct audit_options *options, const strings *paths, unsigned jobs, bool json);

#endif
