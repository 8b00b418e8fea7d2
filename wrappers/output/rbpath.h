/* Hands work to rbpath, which has the libraries that rbcc does not load. */
#ifndef RBCC_RBPATH_H
#define RBCC_RBPATH_H

#include "common/os/parallel.h"
#include "common/os/process.h"

/* Makes a command that starts rbpath with these space-separated words. */
struct command rbpath_command(const char *words);
/* The outcome is its exit status. What it prints is gathered for the user to read, and is never parsed. */
enum outcome rbpath_ask(const strings *arguments, struct buffer *said);

#endif
