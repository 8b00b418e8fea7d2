/* The stock is a directory of a release's tools, each named by its SHA-256. A file enters it only if its
 * bytes have a hash that the record lists, so it does not matter where a file comes from, or what it was
 * called there. */
#ifndef RBCC_RELEASE_TOOLS_STOCK_H
#define RBCC_RELEASE_TOOLS_STOCK_H

#include "common/base/table.h"
#include "release/release.h"

/* What the tools may add up to, and what one archive may expand to. */
#define STOCK_LARGEST ((uint64_t)32 << 30)

struct stock {
    const char *directory;
    const release_files *tools;
    struct table by_size, by_digest;
    size_t count; /* How many of the tools are in stock. Several may share one file. */
    _Atomic bool *has;
    _Atomic int failure; /* An errno. */
};

bool stock_open(struct stock *stock, const char *directory, const release_files *tools);
bool stock_take_from_machine(struct stock *stock);
/* From a tar, a .deb or an .rpm, or from the files and packages in a directory. */
bool stock_take_from(struct stock *stock, const char *source);
/* NULL if it lacks that tool. */
const char *stock_path(const struct stock *stock, const struct release_file *tool);

#endif
