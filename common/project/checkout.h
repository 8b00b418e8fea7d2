/* A checkout is a directory under version control. This tells which of the paths in it are its own. */
#ifndef RBCC_PROJECT_CHECKOUT_H
#define RBCC_PROJECT_CHECKOUT_H

#include "common/base/text.h"

enum tracking {
    TRACKS_NOTHING, /* It is no checkout, or one to which nothing was added yet. */
    TRACKS_OTHERS,
    TRACKS_IT,
};

bool checkout_is(const char *directory);
/* Whether version control in `top` knows `directory`, which lies below it, or any file in that. A list of
 * files that cannot be read is taken to have it. No program is run. */
enum tracking checkout_tracking(const char *top, const char *directory);
/* Where git keeps the data of the checkout in `top`, or NULL. */
const char *checkout_git_directory(const char *top);
/* The part of that directory's data that all worktrees share. */
const char *checkout_shared_directory(const char *git);
/* The changes to our variables that give git one more setting. */
strings checkout_git_setting(const char *key, const char *value);
/* Gives a setting to every git that this process starts. */
void checkout_configure_git(const char *key, const char *value);
/* git remembers each file's owner, and its plumbing takes a file that shows another for one that was edited.
 */
void checkout_overlook_owners(void);

#endif
