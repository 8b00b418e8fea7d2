/* A digest is a reference. A file whose digest stands in a name, an index or a manifest, or that has a
 * signature beside it, must keep its bytes. Only a plain list of sums can be brought up to date. */
#ifndef RBCC_REWRITER_REFERENCES_REFERENCES_H
#define RBCC_REWRITER_REFERENCES_REFERENCES_H

#include "common/os/tree.h"
#include "rewriter/guard.h"

enum references_mode {
    REFERENCES_ONLY_LOOK,
    REFERENCES_EDIT_NAMED, /* The lists among `files` may be brought up to date. */
    REFERENCES_EDIT_ANY,
};

/* Such a file belongs to another run, or to one that was killed. It refers to nothing, and may vanish. */
bool references_is_working_file(const char *path);

/* Reads what lies around the files, and `more`. Unless it only looks, it first completes what a killed run
 * has left. */
struct guard *references_guard(const tree *files, const strings *more, enum references_mode mode);

#endif
