/* A magic number is the first bytes by which a format is known. This tells a file's format, and finds the
 * formats that lie inside other bytes. */
#ifndef RBCC_MAGIC_H
#define RBCC_MAGIC_H

#include "common/search/search.h"
#include "formats/archive/decoder.h"

/* An ISO image is known only by its seventeenth sector. */
enum { MAGIC_HEAD = 33 << 10 };

enum packing {
    PACKED_BINARY,
    PACKED_ARCHIVE,
    PACKED_INDEXED_ARCHIVE, /* Its reader must seek. */
    PACKED_FILTER,          /* A stream that libarchive decodes. */
    PACKED_STREAM,
    PACKED_SKIPPABLE,
    PACKED_RPM,
    PACKED_AFTER_PREFIX,
    PACKED_SQUASHFS,
    PACKED_FIRMWARE,
    PACKED_UIMAGE,
    PACKED_OPAQUELY,
    PACKING_COUNT
};

struct archive;

struct format { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order that the table reads best.
                 */
    const char *name;
    size_t offset;
    struct span magic;
    enum packing packing;
    int (*enable)(struct archive *);
    enum decoder_kind decoder;
    bool (*confirm)(struct span head); /* A further test, for a format whose magic number says too little. */
    /* Only for a format that is looked for at any offset: how many of the bytes are its own at most, or 0 if
     * the magic is there by chance. */
    size_t (*extent)(const struct format *format, struct span bytes);
    size_t (*lead)(struct span head); /* How many bytes come before a compressed stream; NULL for none. */
    /* Its magic is so weak that it proves nothing. What decodes is read, and a failure is no damage. */
    bool is_guess;
};

/* NULL for plain bytes. */
const struct format *magic_format(struct span head);
/* The first row of this name. */
const struct format *magic_named(const char *name);
/* Makes the search give the places where a format may start. */
void magic_add_marks(struct search *search);
/* The format at such a place, by its first bytes; or NULL. Its `extent` has the last word. */
const struct format *magic_embedded_format(struct span head);

#endif
