/* What one rewrite is asked to do. */
#ifndef RBCC_REWRITER_OPTIONS_H
#define RBCC_REWRITER_OPTIONS_H

#include "common/os/parallel.h"
#include "common/os/tree.h"
#include "common/project/map.h"
#include "common/search/search.h"
#include "rewriter/guard.h"
#include "rewriter/sort/order.h"

struct rewrite_options {
    map rules;
    bool strings;        /* Also hide the path in loaded strings. */
    bool text;           /* Also edit installed text, Python bytecode, thin archives and links. */
    bool takes_any_file; /* A named file of another kind is no error, since more is to be done to it. */
    bool keep_times;
    bool quiet;       /* Say only what remains or fails. */
    strings excluded; /* Globs for the paths of files to pass over. */
    const char *source_list;
    bool check;     /* Write nothing. */
    bool drop_maps; /* Remove -f*-prefix-map from recorded command lines, as gcc does. */
    bool keep_build_id;
    bool new_split_ids; /* Recompute them even where no path is found. */
    orders sort;
    bool must_find_tables;
    _Atomic size_t tables_found;
    const char *output;
    uint64_t latest_date; /* The dates of archive members are clamped to this. */
    unsigned jobs;

    /* Gives the guard for these files; NULL for files that a tool has only just written. */
    struct guard *(*new_guard)(const tree *files, bool only_looks);

    /* Set by rewrite_paths. */
    struct guard *guard;
    strings roots; /* The rules' left sides. */
    const struct search *search;
    strings unsettled; /* Sorted. Files that were refused, or that --check would change. */
};

#endif
