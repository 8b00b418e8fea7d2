/* The files of the system that name its users and its host, as a pinned build sees them. The real ones stay
 * as they are: these are mounted over them, or else the supervisor hands them out. */
#ifndef RBCC_MACHINE_PINNED_FILES_H
#define RBCC_MACHINE_PINNED_FILES_H

#include "common/project/channel.h"

struct pinned_file {
    const char *path, *text;
};

typedef VEC(struct pinned_file) pinned_files;

void pinned_files_add_user(pinned_files *files, const char *home);
void pinned_files_add_host(pinned_files *files);
/* True if the real files already give the pinned user this name. */
bool pinned_files_name_builder(void);
/* Call this inside a mount namespace. */
bool pinned_files_mount(const pinned_files *files);
/* This process holds them for the supervisor, so it must outlive the build. */
bool pinned_files_offer(const pinned_files *files, struct terms *terms);

#endif
