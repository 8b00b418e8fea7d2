/* What a row of the driver table says about one generator. */
#ifndef RBCC_RENAMER_ROW_H
#define RBCC_RENAMER_ROW_H

#include <stdbool.h>

struct renamer {
    const char
        *endings; /* It writes to a file that an argument names, or to the stem of one with these endings. */
    bool measures_names; /* It may write the length of a name, so most are padded. */
    /* It computes the way from one path to another, so it must see real names. They are then mapped only in
     * directives and comments. */
    bool relates_paths;
    bool reads_packages;      /* Cython: it names a module after the directories above its source. */
    bool names_after_module;  /* swig: it also writes files that are named after the input's %module. */
    const char *text_options; /* Their values are the caller's text, never paths. */
};

#endif
