/* A scan is the audit of one file: what to look for, and what was found. */
#ifndef RBCC_SCAN_H
#define RBCC_SCAN_H

#include "audit/options.h"
#include "formats/archive/walker.h"

enum { DEEPEST_NESTING = 16, MOST_LISTED = 100000 };
#define DEFAULT_SIZE_LIMIT ((uint64_t)16 << 30)

/* Findings in one file with one cause and cure. */
struct entry {
    const struct cause *cause;
    const char *cure;
    size_t count;
    findings listed; /* The most telling one comes first. */
};

struct scan {
    struct walker walker;
    const struct audit_options *options;
    const char *path;
    VEC(struct entry) entries;
    strings errors;
    strings keys; /* The keys for a baseline, if `gathers_keys` is set. */
    size_t members, allowed;
    const char *name;      /* What patterns and baselines know the file by. */
    const char *generator; /* The generator of the text that is being read, or NULL. */

    const char *member; /* What is being read now, or NULL. */
    int depth;
    unsigned traits;         /* The traits of what is being read now. */
    strings python_sources;  /* The source names in the bytecode that is being read. */
    struct pool_scope *home; /* Where results live, while members come and go. */
};

void scan_prepare(struct audit_options *options);
/* The search for the options' roots and some more. */
const struct search *scan_search(const struct audit_options *options, const strings *more_roots);
void scan_start(struct scan *scan, const struct audit_options *options, const char *path);

/* Appends what the search and the user's patterns find, as copies of `model`. Offsets count from `bytes`.
 * `marks`, if given, receives the places where another format may start. */
void scan_find(struct scan *scan, const struct search *search, struct span bytes, const struct finding *model,
               findings *found, offsets *marks);
/* Files a finding under its cause, unless it is allowed or not believable. */
void scan_record(struct scan *scan, const struct finding *found);
/* Finds and records. */
void scan_bytes(struct scan *scan, struct span bytes, const struct finding *model);
/* Records the error that is set, with the current member's name. */
void scan_error(struct scan *scan);
/* Records a message that names its file. */
void scan_add_error(struct scan *scan, const char *message);
/* Records an error that --allow does not excuse. */
void scan_add_firm_error(struct scan *scan, const char *message);

#endif
