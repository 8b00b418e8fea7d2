/* The headers of a cpio archive, in its three text dialects: newc, newc with checksums, and odc. */
#ifndef RBCC_FORMATS_ARCHIVE_CPIO_H
#define RBCC_FORMATS_ARCHIVE_CPIO_H

#include "formats/archive/spool.h"

#define CPIO_TRAILER "TRAILER!!!"

enum cpio_field {
    CPIO_INODE,
    CPIO_MODE,
    CPIO_USER,
    CPIO_GROUP,
    CPIO_LINKS,
    CPIO_TIME,
    CPIO_SIZE,
    CPIO_DISK_MAJOR, /* The device of the file system that held the file. odc keeps the minor number in this
                        field too. */
    CPIO_DISK_MINOR,
    CPIO_DEVICE_MAJOR, /* The device that a node stands for. odc keeps the minor number in this field too. */
    CPIO_DEVICE_MINOR,
    CPIO_NAME_SIZE,
    CPIO_CHECKSUM,
    CPIO_FIELD_COUNT
};

struct cpio_member {
    const struct cpio_dialect *dialect;
    uint64_t fields[CPIO_FIELD_COUNT];
    const char *name;
    struct span data;
};

bool cpio_is(struct span bytes);
/* Takes a member off `rest`. The trailer counts as one. */
bool cpio_take(struct span *rest, struct cpio_member *member);
/* True where only the last name of a file carries its contents. */
bool cpio_shares_data(const struct cpio_member *member);
/* The sizes are taken from the name and the data. False if a number does not fit its field. */
bool cpio_put(struct cpio_member *member, struct spool *out);

#endif
