/* An image is one ELF file, or one member of an archive, while it is edited. */
#ifndef RBCC_IMAGE_H
#define RBCC_IMAGE_H

#include "formats/ar.h"
#include "formats/dwarf/dwarf.h"
#include "rewriter/options.h"

struct image {
    struct elf elf;
    const char *name;      /* The name that messages use. */
    const char *path;      /* The path of the file that holds the image. */
    struct member *member; /* NULL outside an archive. */
    size_t file;           /* The number of that file in its group. */

    struct span appended;     /* What follows the sections and their headers. */
    struct span id;           /* The build ID, in the file's memory. */
    struct span old_id;       /* A copy from before any edit. */
    struct image *shared;     /* The dwz file that it uses, if that is in the group. */
    struct image *debug_file; /* What its .gnu_debuglink names, if that is in the group. */
    struct dwarf *dwarf;      /* NULL while its debug data needs no edit. */
    uint32_t checksum;        /* Of the file as it was, once that is known. */
    bool changed;
    bool spoilt; /* Its strings were reordered in place, so it must be laid out anew even if no path was
                    found. */
    size_t hidden_strings;
    pieces contents;
};

typedef VEC(struct image) images;

/* The name and ID by which a file refers to its dwz file. */
struct shared_link {
    struct section *section;
    const char *name;
    struct span id;
};

bool image_open(struct image *image, struct span bytes);
/* True for a dwz file. */
bool image_is_shared(const struct image *image);
struct shared_link image_shared_link(const struct image *image);
/* The checksum's place in .gnu_debuglink, and the file's name; NULL if there is no link. */
uint8_t *image_debug_link(const struct image *image, const char **name);

#endif
