/* Atomic replacement of files: a reader, a full disk or a kill sees the old contents or the new. */
#ifndef RBCC_REPLACE_H
#define RBCC_REPLACE_H

#include "common/base/text.h"

/* New contents, in pieces so that unchanged parts need no copy. */
typedef VEC(struct span) pieces;

/* New contents that are on the disk, under no name yet. */
struct replacement {
    const char *path;
    const char *temporary; /* Set on file systems that cannot make nameless files. */
    int descriptor;
};

/* Takes mode, owner and extended attributes from `model`, if that exists. A symbolic link is written through.
 */
bool replace_prepare(struct replacement *replacement, const char *path, const char *model,
                     const pieces *contents);
/* `links` are other names of the old file, which become names of the new one. */
bool replace_commit(struct replacement *replacement, const strings *links);
/* Where replace_escapes_fakeroot says so, the contents are copied into the old file. That is not atomic, so
 * until it is complete the new contents stand beside the file, under its name with this ending. */
#define REPLACE_SPARE ".rbcc-new"
bool replace_commit_in_place(struct replacement *replacement);
/* Completes such a copy, if one was cut short. False if there is none, or if that fails. */
bool replace_finish(const char *path);
/* fakeroot and pseudo keep owners and modes by inode, and cannot see a static program free one. The next new
 * file would inherit them, so a user's file must then be changed in place. */
bool replace_escapes_fakeroot(void);
void replace_abandon(struct replacement *replacement);

/* The extended ones. */
bool replace_copy_attributes(const char *model, int descriptor);

/* Prepares and commits. */
bool replace_file(const char *path, struct span contents);
bool replace_symlink(const char *path, const char *target);

#endif
