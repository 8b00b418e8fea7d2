/* The journal is a temporary file in which wrappers tell `rbpath run` what they saw. It is found by its name,
 * because build tools close descriptors. */
#ifndef RBCC_OUTPUT_JOURNAL_H
#define RBCC_OUTPUT_JOURNAL_H

#include "common/project/roots.h"

#include <time.h>

enum journal_entry {
    JOURNAL_SHORTFALL = 's',       /* What a call had to leave undone. */
    JOURNAL_ROOT = 'r',            /* A directory that a call mapped, and that the run did not know of. */
    JOURNAL_BUILD_DIRECTORY = 'b', /* Such a directory in which products may lie. */
    JOURNAL_TOOL = 't',            /* The name of a tool that ran, a slash and its path. */
    JOURNAL_HELPER =
        'h', /* The name of a program that a compiler started, a slash and that compiler's path. */
    JOURNAL_PRODUCT = 'p', /* A file that a link writes. */
};

#define JOURNAL_WANTS_TOOLS "RBCC_JOURNAL_TOOLS"

struct journal {
    const char *path;
    struct timespec start; /* By the clock that dates files, which faketime does not move. */
    struct buffer text;    /* Set by journal_end. */
};

/* For wrappers. False if no run is listening. */
bool journal_add(enum journal_entry kind, const char *text);
void journal_add_roots(const struct roots *roots);
void journal_add_product(const char *path);
/* These two note nothing unless the run has set JOURNAL_WANTS_TOOLS. */
void journal_add_tool(const char *path, const char *name);
void journal_add_helper(const char *compiler, const char *name);
/* A directory that lasts as long as the run, or NULL. */
const char *journal_scratch(void);

/* For `rbpath run`. Programs that start after this write to the journal. It lies outside `root`, which may be
 * NULL. */
bool journal_start(struct journal *journal, const char *root);
/* Reads the file and removes it. */
void journal_end(struct journal *journal);
/* The entries of one kind, sorted, each once. */
strings journal_entries(const struct journal *journal, enum journal_entry kind);

#endif
