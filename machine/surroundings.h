/* The surroundings are what a process inherits and may set without privilege. These are the pins for them. */
#ifndef RBCC_MACHINE_SURROUNDINGS_H
#define RBCC_MACHINE_SURROUNDINGS_H

#include "machine/pin_state.h"

bool surroundings_pin_umask(struct pins *pins);
bool surroundings_pin_locale(struct pins *pins);
bool surroundings_pin_git(struct pins *pins);
/* A server that another run has started sees another tree at the pinned place, or none. */
void surroundings_keep_servers_apart(void);
bool surroundings_pin_cpus(struct pins *pins);
bool surroundings_freeze_clock(struct pins *pins);
/* libfaketime's first process leaves shared memory behind, under its number. */
void surroundings_thaw_clock(int build);

#endif
