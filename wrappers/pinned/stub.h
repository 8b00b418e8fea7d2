/* A stub is a small script that stands in the place of date or a packer in a pinned build. rbcc is its
 * interpreter, and its text says where the real tool is, so it works even where a build clears its
 * environment. */
#ifndef RBCC_WRAPPERS_PINNED_STUB_H
#define RBCC_WRAPPERS_PINNED_STUB_H

#include "common/os/process.h"

/* The name under which rbcc is the interpreter. */
#define STUB_INTERPRETER "rbcc-stub"

struct stub {
    const char *tool; /* Such as "tar". */
    const char *real;
    const char *pins, *epoch; /* What counts if the environment does not say. */
};

/* The tools that have stubs, separated by spaces, for the pins `clock` and `dates` and for `archives`. */
#define STUB_CLOCK_TOOLS "date"
#define STUB_PACKERS "tar gzip zip jar cpio unzip"

const char *stub_text(const char *interpreter, const struct stub *stub);
/* False if the file is no stub. */
bool stub_read(const char *path, struct stub *stub);
/* `words` are the interpreter, the stub and the tool's arguments. Gives a wait status, or does not return. */
bool stub_run(const strings *words, int *status);

#endif
