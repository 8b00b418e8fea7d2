/* `rbpath rewrite --archives`: brings the archives among some files to the norm, and replaces them. */
#ifndef RBCC_REWRITER_ARCHIVES_ARCHIVES_H
#define RBCC_REWRITER_ARCHIVES_ARCHIVES_H

#include "common/os/parallel.h"
#include "common/os/tree.h"
#include "common/project/epoch.h"

struct archives_options {
    struct epoch epoch;
    const char *output;
    unsigned jobs;
    bool check, quiet, keep_times;
    bool keeps_order, keeps_users, keeps_groups;
    unsigned builder;  /* The number of the builder's user and group, if that is not our own; else 0. */
    bool trusts_order; /* An archive that is in the norm but for its order is left as it is. */
    bool is_lenient;   /* A file of another kind is left as it is, even if it was named. */
    bool trusts_owners_beside_root; /* See struct norm. */
};

/* Prints a line for each file that changes or is refused. */
enum outcome archives_rewrite(const struct archives_options *options, const tree *files);

#endif
