/* Audits ELF files and LLVM bitcode, and works out what holds each path. */
#ifndef RBCC_BINARY_H
#define RBCC_BINARY_H

#include "audit/scan.h"

/* The bytes are writable. `nested` becomes a compressed file inside them, if there is one. */
void binary_scan_elf(struct scan *scan, struct span bytes, struct span *nested);
void binary_scan_bitcode(struct scan *scan, struct span bytes, const char *section);

#endif
