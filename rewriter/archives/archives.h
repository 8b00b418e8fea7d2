/* `rbpath rewrite --archives`: brings the archives among some files to the norm, and replaces them. */
#ifndef RBCC_REWRITER_ARCHIVES_ARCHIVES_H
#define RBCC_REWRITER_ARCHIVES_ARCHIVES_H

#include "common/os/parallel.h"
#include "common/os/tree.h"
#include "common/project/epoch.h"
#include "rewriter/archives/norm.h"

struct archives_options {
    struct epoch epoch;
    const char *output;
    unsigned jobs;
    bool check, quiet, keep_times;
    bool keeps_order;
    uint32_t wishes;                /* Bits of enum wish. */
    unsigned builder;               /* The number of the builder's user and group, if that is not our own. */
    unsigned tree_owner;            /* The number of the source's owner, if that is not the builder's. */
    strings holders;                /* Files that may hold a digest, besides those around the archives. */
    bool is_lenient;                /* A file of another kind is left as it is, even if it was named. */
    bool trusts_owners_beside_root; /* See struct norm. */
    const struct pinning *pinning;  /* NULL outside a pinned run. */
    void (*refusals)(const char *why); /* If set, it is told of each in place of the user, on any thread. */
};

/* Prints a line for each file that changes or is refused. */
enum outcome archives_rewrite(const struct archives_options *options, const tree *files);

/* For the archive in a regular file, from the descriptor's position on. Nothing is written unless it changes.
 */
bool archives_rewrite_stream(const struct archives_options *options, int input, int output, bool *is_changed);

#endif
