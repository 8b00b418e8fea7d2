/* A reason is one kind of difference between two builds of a file, with its cure. */
#ifndef RBCC_CONTRAST_REASONS_H
#define RBCC_CONTRAST_REASONS_H

#include <stdbool.h>

struct reason {
    const char *kind; /* The word that JSON and the manual use. Several reasons may share it. */
    const char *description, *cure;
    bool is_packing; /* It is about how an archive describes its members, and the rewriter can mend it. */
};

extern const struct reason reason_compiler, reason_date, reason_link_time, reason_source_time,
    reason_gzip_date, reason_image_date, reason_renamed, reason_seed, reason_temporary, reason_order,
    reason_split_order, reason_path, reason_text, reason_data, reason_missing, reason_mode, reason_owner,
    reason_attributes, reason_hard_link;

/* The cures for an archive depend on what wrote it. */
struct packer {
    const char *format;
    struct reason stamp, mode, order, packing;
};

/* `format` is NULL for one compressed stream. */
const struct packer *reasons_for_packer(const char *format);

#endif
