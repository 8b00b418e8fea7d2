/* The headers of a tar archive, as they are stored: V7, ustar, GNU and pax. libarchive reads all of these,
 * but writes back only the records and sparse maps that it knows, so the rewriter edits the headers itself.
 */
#ifndef RBCC_FORMATS_ARCHIVE_TAR_H
#define RBCC_FORMATS_ARCHIVE_TAR_H

#include "formats/archive/spool.h"

#include <tar.h>

enum { TAR_BLOCK = 512, TAR_RECORD = 20 * TAR_BLOCK, TAR_GLOBAL = 'g' };

struct tar_block {
    char name[100], mode[8], user[8], group[8], size[12], time[12], checksum[8], type, link[100], magic[8];
    char user_name[32], group_name[32], major[8], minor[8], prefix[155], padding[12];
};

/* One line of a pax header. */
struct tar_record {
    const char *key;
    struct span value;
};

struct tar_member {
    struct tar_block block;
    const char *name, *link;
    uint64_t mode, user, group, time;
    uint32_t nanoseconds;           /* The fraction of the member's time, from a pax record. */
    VEC(struct tar_record) records; /* The pax records, less those that give the name or the link. */
    struct span sparse_map;         /* GNU's blocks between the header and the data. */
    struct span data;
    bool has_name_records; /* A name beyond ASCII goes into a record, which says that it is UTF-8. */
};

/* True if the bytes start with a header whose checksum fits. */
bool tar_is(struct span bytes);
/* True for the zeros that end an archive, and for no bytes at all. */
bool tar_is_end(struct span rest);
/* Takes a member, with the headers that extend it, off `rest`. A global pax header counts as a member. */
bool tar_take(struct span *rest, struct tar_member *member);
/* Writes it in the dialect of its block. The name, link, mode and numbers are taken from the member's own
 * fields. */
void tar_put(const struct tar_member *member, struct spool *out);

#endif
