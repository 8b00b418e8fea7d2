/* The neighbours of a rewrite are the names and the small files around it. Each is read once, and every
 * digest in it is filed by its value. */
#ifndef RBCC_REWRITER_REFERENCES_NEIGHBOURS_H
#define RBCC_REWRITER_REFERENCES_NEIGHBOURS_H

#include "common/base/checksum.h"
#include "common/base/table.h"
#include "common/os/tree.h"

struct neighbour {
    const char *path;
    bool is_name;        /* The digest is in its name. */
    bool is_list;        /* It is a plain list of sums, and nothing else. */
    bool is_in_run;      /* It is among the files that may be changed. */
    VEC(uint32_t) above; /* The neighbours that hold this list's own digest. */
};

struct mention {
    uint32_t neighbour, next; /* `next` is the number of another mention with this key, plus one. */
    const char *name, *sum;   /* What a line of a list gives; else NULL. */
};

struct neighbours {
    VEC(struct neighbour) all;
    VEC(struct mention) mentions;
    struct table by_digest, by_name;
    unsigned kinds; /* A bit for each kind of checksum that was seen. */
};

/* `files`, then what lies beside those that were named, and in the directories just above. */
strings neighbours_list(const tree *files, const strings *more);
void neighbours_read(struct neighbours *neighbours, const strings *paths, size_t count_in_run);
/* The first mention of a digest, given in hexadecimal digits, or of a file's last name; or NULL. */
const struct mention *neighbours_with_digest(const struct neighbours *neighbours, const char *digest);
const struct mention *neighbours_with_name(const struct neighbours *neighbours, const char *path);
const struct mention *neighbours_next(const struct neighbours *neighbours, const struct mention *mention);

/* Splits a line of a list of sums. `name` is relative to the list, and may be empty. False for any other
 * line. */
bool neighbours_split_line(const char *list, struct span line, struct span *sum, const char **name);

#endif
