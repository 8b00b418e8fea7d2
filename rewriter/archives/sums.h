/* A list of sums, such as SHA256SUMS, vouches for the bytes of the files that it names, and so does a
 * signature. A file that one of them vouches for may change only if the list can be brought up to date. */
#ifndef RBCC_REWRITER_ARCHIVES_SUMS_H
#define RBCC_REWRITER_ARCHIVES_SUMS_H

#include "common/base/checksum.h"
#include "common/base/table.h"
#include "common/os/tree.h"

struct sum_list {
    const char *path;
    struct buffer text;
    bool is_edited;
    const char *obstacle; /* Why it cannot be updated, or NULL. */
};

/* A line of a list that may be about a file of some name. */
struct mention {
    uint32_t list, next; /* `next` is the number of another mention of the name, plus one. */
    struct span line;
};

struct sums {
    VEC(struct sum_list) lists;
    VEC(struct mention) mentions;
    struct table by_name;
};

/* The sums that one file has in the lists, each empty unless a list gives it. */
struct listed_sums {
    char of_kind[CHECKSUM_KINDS][CHECKSUM_LONGEST + 1];
};

/* Goes by the name alone. */
bool sums_is_list(const char *path);
/* Reads the lists among `files`, which may be updated, and those that only lie beside them. */
void sums_read(struct sums *sums, const tree *files);
/* Before a file changes: fails if that would break a signature or a list. It fills `old` in. */
bool sums_allow_change(const struct sums *sums, const char *path, struct listed_sums *old);
/* After it has changed: edits the lists in memory. */
bool sums_follow(struct sums *sums, const char *path, struct listed_sums *old);
/* Writes the lists that were edited, and appends their paths. */
bool sums_store(struct sums *sums, strings *written);

#endif
