/* Reading files, and private places to write them. */
#ifndef RBCC_FILE_H
#define RBCC_FILE_H

#include "common/base/text.h"

#include <sys/types.h>
#include <time.h>

/* These append to `out`. */
bool file_read(const char *path, struct buffer *out);
bool file_read_descriptor(int descriptor, struct buffer *out);
/* The first bytes of a regular file; empty for anything else. */
struct span file_head(const char *path, size_t size);

/* Maps a regular file. Writes to the mapping never reach the file. */
bool file_map(const char *path, struct span *out);
/* `name` is for messages. */
bool file_map_descriptor(int descriptor, const char *name, struct span *out);
/* Gives back the memory of pages in a mapping that was only read. They are read again if they are needed. */
void file_forget_pages(struct span part);
void file_unmap(struct span mapping);

bool file_write(const char *path, struct span bytes);
bool file_append(const char *path, struct span bytes);
bool file_write_descriptor(int descriptor, struct span bytes);
/* Copies from the position of `from` to its end. */
bool file_copy_descriptor(int from, int to);
/* Reads once, and waits for data even if the descriptor is non-blocking. */
ssize_t file_read_some(int descriptor, char *out, size_t size);

enum { FILE_FIRST_INHERITED = 100 };

/* A copy of the descriptor that children inherit, above those that make's jobserver might claim. */
int file_inheritable(int descriptor);
/* An inheritable descriptor for a file in memory, or -1. It needs no cleaning up. */
int file_in_memory(struct span bytes);
/* The name that /proc shows for a file in memory holds this text. */
#define FILE_IN_MEMORY_MARK "/memfd:rbcc"
/* All that such a file holds. */
bool file_read_back(int descriptor, struct buffer *out);
/* The name by which a child reaches a descriptor that it inherits. */
const char *file_descriptor_name(int descriptor);

/* The names in a directory, sorted. */
bool file_list(const char *directory, strings *names);
bool file_make_directories(const char *path);
bool file_make_writable_directory(const char *path);
/* PARENT/NAME-UID, in a parent that all users share. NULL if it is missing, or if anyone else can write to
 * it. */
const char *file_private_directory(const char *parent, const char *name, bool create);
const char *file_temporary_root(void);
/* The descriptor of a file without a name in that directory, or -1. */
int file_temporary(void);
int file_temporary_in(const char *directory);
/* A new directory that only this user can enter, or NULL. */
const char *file_temporary_directory(void);
void file_remove_tree(const char *path);
/* Removes all that it holds but the entry `kept`, which may be NULL. */
void file_empty_directory(const char *path, const char *kept);
/* A time that is after the dates of all files so far, and not after that of any to come. */
struct timespec file_clock_past_now(void);
/* True if a file with that date was written at `start` or later. */
bool file_changed_since(struct timespec start, struct timespec changed);
/* Lets this process hold as many descriptors as the system allows it. */
void file_allow_most_descriptors(void);

#endif
