/* The closing check searches what a build made for its directories and for the wrappers' links. It judges by
 * the result, so a tool that escaped the wrappers cannot leak unsaid. */
#ifndef RBCC_RUN_CLOSING_CHECK_H
#define RBCC_RUN_CLOSING_CHECK_H

#include "run/state.h"

/* Adds an event for each file that leaks. */
void closing_check_run(const struct run *run);

#endif
