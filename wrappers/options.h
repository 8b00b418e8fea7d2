/* What compiler drivers' options and file names mean. */
#ifndef RBCC_OPTIONS_H
#define RBCC_OPTIONS_H

#include "common/text.h"

enum shape { SHAPE_FLAG, SHAPE_JOINED, SHAPE_SEPARATE, SHAPE_EITHER };

/* What an argument's value is. */
enum meaning {
    MEANS_NOTHING,
    MEANS_INPUT,
    MEANS_OUTPUT,
    MEANS_LANGUAGE,
    MEANS_INCLUDE_DIRECTORY,
    MEANS_INCLUDE_FILE,
    MEANS_DEFINE,
    MEANS_FILE_MAP,
    MEANS_DEBUG_MAP,
    MEANS_MACRO_MAP,
    MEANS_DEPENDENCY_FILE,
    MEANS_DEPENDENCY_OPTION,
    MEANS_MODULE_DIRECTORY,
    MEANS_PROFILE,
    MEANS_LINKER_INPUT,
    MEANS_LINKER_OPTION,
    MEANS_STAGE,
    MEANS_ONE_MORE_OPTION, /* The value is an option of the compiler proper. */
    MEANS_OPTION_LIST,     /* The same, for several joined by commas. */
};

/* What a command line as a whole does. */
enum trait {
    TRAIT_QUERY = 1 << 0,
    TRAIT_VERBOSE = 1 << 1,
    TRAIT_ONLY_DEPENDENCIES = 1 << 2,
    TRAIT_ONLY_PREPROCESS = 1 << 3,
    TRAIT_ONLY_SYNTAX = 1 << 4,
    TRAIT_ONLY_COMPILE = 1 << 5,
    TRAIT_ONLY_ASSEMBLE = 1 << 6,
    TRAIT_DEBUG = 1 << 7,
    TRAIT_COVERAGE = 1 << 8,
    TRAIT_DEPENDENCIES = 1 << 9,
    TRAIT_DEPENDENCY_TARGET = 1 << 10,
    TRAIT_EXTERNAL_ASSEMBLER = 1 << 11,
    TRAIT_SANITIZER = 1 << 12,
    TRAIT_OPENMP = 1 << 13,
    TRAIT_LTO = 1 << 14,
    TRAIT_SEED = 1 << 15,
    TRAIT_SPLIT_DWARF = 1 << 16,
    TRAIT_RECORDED_IN_DWARF = 1 << 17,
    TRAIT_RECORDED_IN_SECTION = 1 << 18,
    TRAIT_SHOWS_NAMES = 1 << 19, /* It writes its inputs' names to a place of its own. */
    TRAIT_WRITES_HERE = 1 << 20, /* Into the working directory. */
    TRAIT_PROFILE_GENERATE = 1 << 21,
    TRAIT_PROFILE_USE = 1 << 22,
    TRAIT_PROFILE_UPDATE = 1 << 23,
    TRAIT_PROFILE_REPRODUCIBLE = 1 << 24,
    TRAIT_NO_NOTES = 1 << 25,
    TRAIT_THREADS = 1 << 26,
    TRAIT_PROFILE_PATH = 1 << 27,
};

struct option_row {
    const char *name;
    enum shape shape;
    enum meaning meaning;
    unsigned sets, clears;
};

/* A bit each, so that the languages of a call form a set. */
enum language {
    LANGUAGE_NONE = 0, /* For the linker. */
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

/* The longest row that fits the word, or NULL. `inner` is for options passed with -Wp, or -Xclang. */
const struct option_row *options_find(const char *word, bool inner);
/* The whole table, for its test. */
const struct option_row *options_table(size_t *count);
enum language options_language_of_file(const char *path);
enum language options_language_named(const char *name);
/* The extension of a source once it is preprocessed, or NULL if it cannot be compiled in that form. `named`
 * is from -x. */
const char *options_preprocessed_extension(const char *path, const char *named);

#endif
