/* What the readers of containers share. Each leaves the stream at whatever follows its container, or at the
 * end if nothing more can be read. */
#ifndef RBCC_OPENERS_H
#define RBCC_OPENERS_H

#include "audit/containers/magic.h"
#include "audit/containers/stream.h"
#include "audit/scan.h"

typedef void opener(struct scan *scan, struct stream *stream, const struct format *format);

opener archives_open, archives_open_indexed, compressed_open, squashfs_open;

/* Audits what a container holds. Without a name, it is the current member. */
void container_enter(struct scan *scan, const char *name, struct stream *stream);
/* Searches bytes of no one format, and what is embedded in them. */
void container_search(struct scan *scan, const char *name, struct span bytes);
/* Makes this the current member, searches its name, and returns the member that was current. */
const char *container_begin_member(struct scan *scan, const char *name);
/* The rest of the stream in memory; empty, with an error, if that is too much. */
struct span container_hold(struct scan *scan, struct stream *stream, const struct format *format);

#endif
