/* The identity of a builder is a user, a home and a host. These are the pins for them. */
#ifndef RBCC_MACHINE_IDENTITY_H
#define RBCC_MACHINE_IDENTITY_H

#include "machine/pins.h"

#define IDENTITY_USER "builder"
#define IDENTITY_HOME "/home/builder"
#define IDENTITY_HOST "build"

enum { IDENTITY_NUMBER = 1000 };

bool identity_home_holds(const struct pins *pins);
/* Outside the namespace, before it is made. */
bool identity_prepare_home(struct pins *pins);
bool identity_pin_home(struct pins *pins);

bool identity_user_holds(const struct pins *pins);
/* Before the namespace is made: root has no rights over other users' files in it. */
bool identity_check_rights(const struct pins *pins);
bool identity_pin_user(struct pins *pins);

bool identity_host_holds(const struct pins *pins);
bool identity_pin_host(struct pins *pins);

#endif
