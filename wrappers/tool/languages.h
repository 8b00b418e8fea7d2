/* The language of a compiler's input. */
#ifndef RBCC_LANGUAGES_H
#define RBCC_LANGUAGES_H

#include "common/base/text.h"

/* A bit each, so that the languages of a call form a set. */
enum language {
    LANGUAGE_NONE = 0, /* An input in no language goes to the linker. */
    LANGUAGE_C = 1 << 0,
    LANGUAGE_CXX = 1 << 1,
    LANGUAGE_HEADER = 1 << 2,
    LANGUAGE_PREPROCESSED = 1 << 3,
    LANGUAGE_ASSEMBLY = 1 << 4,
    LANGUAGE_ASSEMBLY_WITH_MACROS = 1 << 5,
    LANGUAGE_FORTRAN = 1 << 6,
    LANGUAGE_OTHER = 1 << 7,
    LANGUAGES_WITH_MACROS = LANGUAGE_C | LANGUAGE_CXX | LANGUAGE_HEADER | LANGUAGE_ASSEMBLY_WITH_MACROS,
};

enum language language_of_file(const char *path);
/* Gives the language that a value of -x names. */
enum language language_named(const char *name);

#endif
