/* The identity of a builder is a user, a home and a host. These are the pins for them. */
#ifndef RBCC_MACHINE_IDENTITY_H
#define RBCC_MACHINE_IDENTITY_H

#include "machine/pin_state.h"

bool identity_home_holds(const struct pins *pins);
bool identity_user_holds(const struct pins *pins);
bool identity_host_holds(const struct pins *pins);

/* Outside the namespace, before it is made and after the build. */
bool identity_prepare_home(struct pins *pins);
void identity_release_home(const struct pins *pins);
/* Where there is no user namespace: this process, which is root's, really becomes the pinned user. */
bool identity_become_builder(void);

bool identity_pin_home(struct pins *pins);
bool identity_pin_user(struct pins *pins);
bool identity_pin_host(struct pins *pins);

#endif
