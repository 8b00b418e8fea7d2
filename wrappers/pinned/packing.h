/* A packing is what a packer's command line asks for, as far as the `archives` pin cares. */
#ifndef RBCC_WRAPPERS_PINNED_PACKING_H
#define RBCC_WRAPPERS_PINNED_PACKING_H

#include "wrappers/pinned/grammars.h"

struct packing {
    enum meaning action;    /* MEANS_CREATE and the like; MEANS_NOTHING if none was given. */
    const char *obstacle;   /* Why what it packs cannot be pinned, or NULL. */
    const char *archive;    /* NULL for a standard stream. */
    const char *compressor; /* A program that the build has chosen or tuned, which therefore pins; or NULL. */
    uint32_t wishes;
    bool keeps_modes; /* It keeps every mode when it unpacks. */
};

/* `words` starts with the tool's name. */
struct packing packing_of(const struct packer_grammar *grammar, const strings *words);

#endif
