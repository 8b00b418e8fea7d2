/* The filter makes the kernel stop the build at the few system calls that its run's terms need. No other call
 * costs anything. */
#ifndef RBCC_MACHINE_SUPERVISOR_FILTER_H
#define RBCC_MACHINE_SUPERVISOR_FILTER_H

#include "machine/supervisor/answers.h"

/* The filter applies to this process and all that it starts, and cannot be removed. */
bool filter_install(uint32_t terms);
/* The row for the mark that the kernel gives with a stop; NULL if a filter of the build's own made it. */
const struct call_row *filter_row(unsigned long mark);

#endif
