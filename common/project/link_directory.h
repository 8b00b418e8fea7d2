/* A link directory holds links to rbcc under the real tools' names, and `rbpath run` puts one on PATH. A
 * build system may record such a link, so these directories are kept for good, outside the cache. */
#ifndef RBCC_PROJECT_LINK_DIRECTORY_H
#define RBCC_PROJECT_LINK_DIRECTORY_H

#include "common/base/text.h"

/* The name of a link directory is this, with sixteen hexadecimal digits. */
#define LINK_DIRECTORY_MARK "/links-"
/* In a link directory, a link of this name leads to the directory of the real tools. */
#define TOOL_REAL_DIRECTORY ".real"

/* Where link directories are made, or NULL. It lies outside `root`, which may be NULL, and its name needs no
 * quoting in a shell, a makefile or PATH. */
const char *link_directory_home(const char *root);
/* `mark` points to a LINK_DIRECTORY_MARK in `text`. Returns the length of the name that starts there, or 0 if
 * it is not that of a link directory. */
size_t link_directory_at(struct span text, const char *mark);
bool link_directory_is(const char *directory);
/* Puts the real tool's path in place of each link's. Returns `text` itself if it names none. */
const char *link_directory_undo(const char *text);

#endif
