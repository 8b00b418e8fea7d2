/* The members of a zip file, after each was found whole and safe to move. */
#ifndef RBCC_REWRITER_ARCHIVES_ZIP_MEMBERS_H
#define RBCC_REWRITER_ARCHIVES_ZIP_MEMBERS_H

#include "formats/archive/zip.h"
#include "rewriter/archives/roster.h"

struct zip_member {
    struct zip_record record;
    struct span local_extra, data;
};

struct zip_members {
    struct span file;
    struct zip_end end;
    struct span prefix; /* A program or script that comes before the first member. */
    struct roster roster;
};

/* Refuses a file that is signed, encrypted or damaged, or that holds bytes which belong to no member. */
bool zip_members_list(struct span file, struct zip_members *zip);
struct zip_member zip_members_at(const struct zip_members *zip, size_t number);

#endif
