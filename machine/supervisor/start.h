/* What the supervisor does when the build starts a program. It has been loaded, and has not run yet. */
#ifndef RBCC_MACHINE_SUPERVISOR_START_H
#define RBCC_MACHINE_SUPERVISOR_START_H

#include "machine/supervisor/tracee.h"

/* Notes the program, and exchanges it for rbcc or stops its clock if its kind calls for that. */
void start_examine(struct tracee *tracee, program_classifier *classify);
/* For a program whose clock is stopped, at the end of each of its system calls. */
call_ending start_answer_clock;

#endif
