/* Learns which files bison writes. Its command line does not say, but each name passes through m4. */
#ifndef RBCC_M4_SHIM_H
#define RBCC_M4_SHIM_H

#include "common/os/process.h"

/* Makes bison run this program in place of `m4`. Returns a descriptor for m4_shim_outputs, or -1. */
int m4_shim_install(struct command *bison, const char *m4);
strings m4_shim_outputs(int descriptor);

/* True in the process that bison started as its m4. */
bool m4_shim_is_called(const strings *words);
bool m4_shim_run(const strings *words, int *status);

#endif
