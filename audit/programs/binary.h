/* Audits programs, objects and LLVM bitcode, and works out what holds each path. */
#ifndef RBCC_BINARY_H
#define RBCC_BINARY_H

#include "audit/scan.h"

/* The bytes are writable. `nested` becomes the file in .gnu_debugdata, if there is one, and `marks` receives
 * the places where another format may start. `is_huge` is for a member that was spilled to a mapped file. */
void binary_scan(struct scan *scan, struct span bytes, bool is_huge, struct span *nested, offsets *marks);
void binary_scan_bitcode(struct scan *scan, struct span bytes, const char *section);

#endif
