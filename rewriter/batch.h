/* A batch is a group of files that refer to each other, while they are rewritten in memory. */
#ifndef RBCC_BATCH_H
#define RBCC_BATCH_H

#include "rewriter/image.h"

struct batch_file {
    const char *path;
    const char *new_path; /* If it must move. */
    struct span bytes;    /* Writable, and spoilt by the rewrite. */
    struct ar archive;
    pieces contents;
    size_t hidden_strings;
    struct sorting sorting;
    bool changed;
    struct report notes; /* What is said of it besides that it changed. */
    struct span old_id, new_id;
};

/* Appends the images in one file: itself, or an archive's ELF members. */
bool batch_open(const char *path, struct span bytes, struct ar *archive, images *out);
/* On failure, `culprit` is the number of the file at fault. */
bool batch_rewrite(struct batch_file *files, size_t count, const struct rewrite_options *options,
                   size_t *culprit);

#endif
