/* The options of each packer. A name that ends in = takes a value, and one that ends in ? takes one only
 * after an equals sign. One that ends in * takes words up to the next option. */
#ifndef RBCC_WRAPPERS_PINNED_GRAMMARS_H
#define RBCC_WRAPPERS_PINNED_GRAMMARS_H

#include "common/base/text.h"

enum meaning {
    MEANS_NOTHING,
    MEANS_CREATE,
    MEANS_APPEND,
    MEANS_UPDATE, /* It adds the files that are newer than their members. */
    MEANS_EXTRACT,
    MEANS_COMPARE,
    MEANS_NO_PACKING,
    MEANS_NOT_WHOLE, /* The output is not one archive that stands alone. */
    MEANS_ARCHIVE,
    MEANS_OTHER_OUTPUT,
    MEANS_USER,
    MEANS_GROUP,
    MEANS_OWNERS,
    MEANS_MODES,
    MEANS_TIME,
    MEANS_CLAMP,
    MEANS_SAME_MODES,
    MEANS_COMPRESSOR,         /* The option's value is a program. */
    MEANS_FOREIGN_COMPRESSOR, /* Its name is that of a program whose format the rewriter does not write. */
    MEANS_SUFFIX_CHOOSES,
    MEANINGS
};

struct packer_grammar {
    const char *variable;    /* It holds options that count before those of the command line. */
    bool has_bare_letters;   /* The first word may be letters without a dash. */
    bool letters_take_words; /* A value never follows its letter in the same word. */
    bool starts_compressors;
    const char *options[MEANINGS]; /* Letters and long names, separated by spaces. */
};

extern const struct packer_grammar gnu_tar, bsd_tar, gnu_cpio, bsd_cpio, info_zip, java_jar;

#endif
