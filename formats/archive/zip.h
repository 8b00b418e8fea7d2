/* The list at the end of a zip file, which says what its members are and where they lie. PKWARE's APPNOTE
 * describes it. */
#ifndef RBCC_ARCHIVE_ZIP_H
#define RBCC_ARCHIVE_ZIP_H

#include "formats/cursor.h"

enum { ZIP_RECORD_OFFSET_AT = 42, ZIP_END_OFFSET_AT = 16, ZIP64_EXTRA = 1 };

struct zip_end {
    struct span record, comment, list;
    uint64_t count;
    uint64_t base; /* Where in the file the offsets count from. */
    bool is_zip64, has_several_disks;
};

/* One member in the list. Sizes and the offset are whole, also where zip64 stores them. */
struct zip_record {
    struct span bytes, name, extra, comment;
    uint16_t made_by, needs, flags, method, time, date, inner_attributes;
    uint32_t checksum, attributes;
    uint64_t stored_size, size, offset;
};

/* False if the file has no such end. */
bool zip_find_end(struct span file, struct zip_end *end);
/* Takes the first record off `rest`. False if there is no whole one. */
bool zip_take_record(struct span *rest, struct zip_record *record);
/* Takes the next field off an extra area. */
bool zip_take_extra(struct span *rest, unsigned *kind, struct span *value);

#endif
