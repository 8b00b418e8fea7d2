/* What a build under the supervisor sees, and how a run finds out that an outer one's supervisor serves it
 * already. */
#ifndef RBCC_MACHINE_SUPERVISOR_CONTRACT_H
#define RBCC_MACHINE_SUPERVISOR_CONTRACT_H

#include "machine/pins.h"

#define CONTRACT_RELEASE "5.10.0"
#define CONTRACT_VERSION "#1 SMP"

/* No real descriptor is negative. To list this one is an error, except under a supervisor that sorts. */
enum { CONTRACT_PROBE = -0x7262 };

bool contract_order_holds(const struct pins *pins);
bool contract_kernel_holds(const struct pins *pins);

#endif
