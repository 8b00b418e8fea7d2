/* The closing check searches what a build made for its directories and for the wrappers' links. It judges by
 * the result, so a tool that escaped the wrappers cannot leak unsaid. */
#ifndef RBCC_RUN_CLOSING_CHECK_H
#define RBCC_RUN_CLOSING_CHECK_H

#include "machine/pins.h"
#include "wrappers/output/journal.h"

struct closing_check {
    const struct roots *roots; /* As they are outside the build's namespaces. */
    const struct pins *pins;
    const struct journal *journal;
    const strings *command;
    const strings *artifacts; /* The files that are shipped; NULL if the user named none. */
};

/* Names what leaks, with the cure. True, and silent, if nothing does. */
bool closing_check_run(const struct closing_check *check);
/* Prints a few of the lines, indented, and says how many more there are. */
void closing_check_list(const strings *lines);

#endif
