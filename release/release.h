/* A release is what a record says of one build: what was shipped, and how and with what it was made. */
#ifndef RBCC_RELEASE_RELEASE_H
#define RBCC_RELEASE_RELEASE_H

#include "machine/aspects.h"
#include "machine/source/git.h"

#include <stdint.h>

enum { RELEASE_VERSION = 2 };

/* Where rbcc's own programs are listed and packed, wherever the builder has them. */
#define RELEASE_OWN_DIRECTORY "/usr/local/bin"

#define TOOL_DIRECTORIES_VARIABLE "RBCC_TOOL_DIRS"

/* The likeliest to change a release come first. */
enum tool_use { USE_STARTED, USE_READ, USE_TESTED, USE_BY_RBCC, USES };

/* An artifact, an input or a tool. */
struct release_file {
    const char *name, *sha256;

    /* Only a tool has the fields below. Its name is its full path, with the builder's home as the pinned one.
     */
    const char *package, *version; /* Either may be NULL. */
    uint64_t size;
    enum tool_use use;
    bool is_executable, is_read_only, is_packed;
};

struct release_link {
    const char *name, *target;
};

typedef VEC(struct release_file) release_files;

/* All that a root needs to hold, sorted by name. */
struct toolset {
    release_files files;
    VEC(struct release_link) links;
    strings directories;
    strings names;               /* Entries of listed directories that the build never touched. */
    const char *package_manager; /* This is NULL if no package manager is known. */
};

struct release {
    int version;
    release_files artifacts, inputs; /* Named from the root. */
    struct toolset tools;
    strings command;
    const char *directory;     /* The directory in which the command ran, named from the root. */
    strings empty_directories; /* Empty directories of the source, which git cannot keep. */
    strings variables;         /* Each has the form NAME=VALUE. */
    aspect_set pins;
    const char *place;
    int64_t epoch; /* -1 if nothing needed one. */
    const char *file_system;
    const char *rbcc_version;

    const char *commit, *address; /* NULL outside a checkout. */
    bool is_clean;
    strings edits;
    strings unfetched; /* Submodules and large files. */
    tags tags;
};

#endif
