/* What compiler drivers' options mean. */
#ifndef RBCC_OPTIONS_H
#define RBCC_OPTIONS_H

#include "common/base/text.h"

enum shape { SHAPE_FLAG, SHAPE_JOINED, SHAPE_SEPARATE, SHAPE_EITHER };

/* What an argument's value is. */
enum meaning {
    MEANS_NOTHING,
    MEANS_INPUT,
    MEANS_OUTPUT,
    MEANS_LANGUAGE,
    MEANS_INCLUDE_DIRECTORY,
    MEANS_SYSTEM_DIRECTORY,
    MEANS_INCLUDE_FILE,
    MEANS_DEFINE,
    MEANS_FILE_MAP,
    MEANS_DEBUG_MAP,
    MEANS_MACRO_MAP,
    MEANS_DEPENDENCY_FILE,
    MEANS_DEPENDENCY_OPTION,
    MEANS_TARGET,
    MEANS_TOOLCHAIN_PATH,
    MEANS_SOURCE_LIST, /* A file of patterns, which may match the paths of sources. */
    MEANS_COMMAND_RECORD,
    MEANS_OPTIMISATION_RECORD,
    MEANS_MESSAGE_FORMAT,
    MEANS_BY_PRODUCT_PREFIX,
    MEANS_BY_PRODUCT_BASE,
    MEANS_PROFILE,
    MEANS_LINKER_INPUT,
    MEANS_LINKER_OPTION,
    MEANS_STAGE,
    MEANS_ONE_MORE_OPTION, /* The value is an option of the compiler proper. */
    MEANS_OPTION_LIST,     /* Several such options, joined by commas. */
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
    TRAIT_BY_PRODUCTS = 1 << 19, /* The call writes by-products other than dependency files. */
    TRAIT_UNKNOWN = 1 << 20,     /* It may do anything with files and the working directory. */
    TRAIT_PROFILE_GENERATE = 1 << 21,
    TRAIT_PROFILE_USE = 1 << 22,
    TRAIT_PROFILE_UPDATE = 1 << 23,
    TRAIT_PROFILE_REPRODUCIBLE = 1 << 24,
    TRAIT_NO_NOTES = 1 << 25,
    TRAIT_THREADS = 1 << 26,
    TRAIT_PROFILE_PATH = 1 << 27,
    TRAIT_REAL_NAMES = 1 << 28, /* The compiler must see the caller's own names for the sources. */
    TRAIT_COVERAGE_MAPPING = 1 << 29,
    TRAIT_TYPE_FORMAT = 1 << 30, /* CTF or BTF. */
};

struct option_row {
    const char *name;
    enum shape shape;
    enum meaning meaning;
    unsigned sets, clears;
};

/* The longest row that fits the word, or NULL. `inner` is for options passed with -Wp, or -Xclang. */
const struct option_row *options_find(const char *word, bool inner);
/* The whole table, for its test. */
const struct option_row *options_table(size_t *count);

#endif
