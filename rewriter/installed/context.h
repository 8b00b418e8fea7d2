/* The context of a path in installed text: what the file and the line around it say about how the path is
 * used. */
#ifndef RBCC_INSTALLED_CONTEXT_H
#define RBCC_INSTALLED_CONTEXT_H

#include "common/base/text.h"

/* What is true of a whole file. */
struct context {
    struct span text;
    bool is_script;       /* It is run, by an interpreter or by make. */
    bool describes_build; /* It tells other builds where things are, as a .pc file does. */
    bool removes_files;   /* It has a command that can destroy what a path leads to. */
    bool is_inert;        /* Its format can only describe, and never runs anything. */
};

struct context context_of(const char *name, struct span text);

/* `before` is the part of the line that precedes the path, and `after` is the rest, from the path's start. */

/* In a comment or a #line directive, where a name is only read by people and debuggers. */
bool context_is_remark(const struct context *context, struct span before);
/* The file cannot do its work if the path leads nowhere. */
bool context_is_used(const struct context *context, struct span before);
/* The string's length is written down near it, so that it must not change. */
bool context_is_counted(struct span line_above, struct span before, struct span after, size_t path_size);
bool context_removes_files(struct span text);

#endif
