/* File names, as bytes. */
#ifndef RBCC_PATH_H
#define RBCC_PATH_H

#include "common/base/text.h"

/* `name` itself if it is absolute. */
const char *path_join(const char *directory, const char *name);
const char *path_base(const char *path);
const char *path_directory(const char *path);
/* What precedes the last component: it ends in a slash, or is empty. */
const char *path_leading(const char *path);
/* From the last dot of the last component; the end of the path if there is none. */
const char *path_extension(const char *path);
const char *path_with_extension(const char *path, const char *extension);
/* Removes doubled slashes, `.` and `..` without looking at the disk. */
const char *path_normal(const char *path);
/* What follows `directory` in `path`, without a leading slash; NULL if it is not inside. */
const char *path_inside(const char *path, const char *directory);
/* The way from one normal, absolute directory to a normal, absolute path. */
const char *path_relative(const char *path, const char *directory);

/* Resolves all symbolic links. It gives NULL if the path does not exist. */
const char *path_physical(const char *path);
/* What a symbolic link holds; NULL for anything else. */
const char *path_link_target(const char *path);
/* $PWD if it names the working directory, else the physical name: what a compiler records. */
const char *path_working_directory(void);
/* The running program. */
const char *path_self(void);
bool path_exists(const char *path);
bool path_is_directory(const char *path);
bool path_same_file(const char *a, const char *b);

#endif
