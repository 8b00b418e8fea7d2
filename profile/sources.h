/* Names and hashes for the files that a profile belongs to, which are the same in every directory. */
#ifndef RBCC_SOURCES_H
#define RBCC_SOURCES_H

#include "common/project/roots.h"
#include "profile/recording.h"

/* Beside each instrumented object, rbcc leaves a recording without counters, under this extension. */
#define SOURCES_EXTENSION ".rbno"
/* The flag of one that replaced another. */
#define SOURCES_CHANGED "changed"

const char *sources_name(const struct roots *roots, const char *path);
/* The file that a compiler in `directory` knew by this name, if it is one of the project's; else NULL. */
const char *sources_resolve(const struct roots *roots, const char *directory, const char *name);
/* Does nothing if the object has that file. */
bool sources_add(const struct roots *roots, const char *path, struct object *object);
/* Fails if one of the object's files is not as it was. `first` is the one that is being compiled. */
bool sources_check(const struct roots *roots, const struct object *object, const char *first);

#endif
