/* A roster lists the members of one archive, and finds the order in which they are written. */
#ifndef RBCC_REWRITER_ARCHIVES_ROSTER_H
#define RBCC_REWRITER_ARCHIVES_ROSTER_H

#include "rewriter/archives/norm.h"

struct listed {
    const char *name;
    size_t offset; /* The offset of the member's header in the old archive. */
    uint32_t file; /* The number of the member that holds its contents: its own, unless it is a hard link. */
    uint32_t number; /* Its place in the old archive. */
    uint8_t rank;    /* Lower ones come first, whatever their names. */
    bool is_directory;
    int8_t shift;  /* Seconds after the epoch, for a member that must stay newer or older than its source. */
    uint64_t time; /* The member's date in the old archive. */
    const char *key; /* Set by roster_add: the name without `./` or doubled slashes. */
};

struct roster {
    VEC(struct listed) members;
    bool order_matters;
    bool is_indexed; /* Its readers find members by a list, as in a zip file. */
};

/* Fails past the limit of members. The name must outlive the roster. */
bool roster_add(struct roster *roster, struct listed member);
/* Once all are added: fails if one of them may be a signature of the archive, and else sets each `shift`. */
bool roster_complete(struct roster *roster);
/* The members' numbers in their new order. That is the old one if the norm says so, if this kind of archive
 * is not known to allow another, or if another might unpack to a different tree. */
uint32_t *roster_order(struct roster *roster, const struct norm *norm);
/* A name without a leading / or ./, which changes nothing about where it is unpacked. */
const char *roster_plain_name(const char *name);
/* These keep count of what was read of a mapped archive, and give its pages back now and then. The first is
 * for bytes that are read in order, and the second for a member that is sought out. */
void roster_tick(struct span archive, size_t size);
void roster_visit(struct span archive, size_t offset, size_t size);

#endif
