/* Personal names are the builder's home directory, user name and host name, which --personal looks for. */
#ifndef RBCC_PERSONAL_H
#define RBCC_PERSONAL_H

#include "audit/scan.h"

/* Adds patterns for those of this process. */
bool personal_add_names(struct audit_options *options);

#endif
