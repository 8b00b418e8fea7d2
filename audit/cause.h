/* A cause says why a path is where it is, and which cure removes it. */
#ifndef RBCC_CAUSE_H
#define RBCC_CAUSE_H

#include "audit/finding.h"

struct cause {
    const char *kind, *description;
    const char *cure; /* MACRO, HEADER and GENERATOR stand for those of the finding. */

    /* Conditions. The strings are space-separated globs; NULL and 0 match anything. */
    unsigned holders, spellings, traits;
    enum sought sought;
    const char *section, *attribute, *unit, *text, *file, *generator;
    bool needs_macro, needs_header, needs_links;

    bool is_note;        /* It does not fail the audit. */
    unsigned after_cure; /* If the cure is a rewrite: the trait of a file that has had it. */
};

/* `file` is the name of the innermost file or member. */
const struct cause *cause_of(const struct finding *finding, const char *file);
const char *cause_cure(const struct cause *cause, const struct finding *finding);
/* The program that says it wrote this text, or NULL. */
const char *cause_generator(struct span head);
bool cause_is_kind(const char *kind);
bool cause_names_source(const char *path);
/* True if any of the space-separated globs matches. In a glob, `?` can stand for a space. */
bool cause_matches(const char *globs, const char *text);

#endif
