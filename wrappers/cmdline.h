/* A compiler driver's command line, parsed so that it can be edited and written out again. */
#ifndef RBCC_CMDLINE_H
#define RBCC_CMDLINE_H

#include "wrappers/options.h"

enum stage {
    STAGE_QUERY,
    STAGE_DEPENDENCIES,
    STAGE_PREPROCESS,
    STAGE_SYNTAX,
    STAGE_COMPILE,
    STAGE_ASSEMBLE,
    STAGE_LINK
};

/* Part of a word. */
struct place {
    size_t word, offset, length;
};

/* An input, or an option with its value. */
struct argument {
    const struct option_row *row; /* NULL for inputs and unknown options. */
    enum meaning meaning;
    const char *text;  /* The option's own word. */
    const char *value; /* Never NULL. */
    enum language language;
    const char *named_language; /* From the -x that governs an input, or NULL. */
    size_t first_word;
    struct place start, place; /* Of the option, and of its value. */
    bool inner;

    const char *replacement; /* For the value. */
    bool dropped;
};

struct cmdline {
    strings given;
    strings words;    /* With response files read. */
    VEC(size_t) ends; /* For each given word, where its words end. */
    VEC(struct argument) arguments;
    enum stage stage;
    unsigned traits, languages;
    size_t source_count;
    const char *output; /* NULL without -o. */
};

#define is_source(argument) ((argument)->meaning == MEANS_INPUT && (argument)->language)

/* Never fails. What the compiler will reject anyway counts as a query, so that the compiler says why. */
void cmdline_parse(struct cmdline *line, const strings *given);
/* A copy whose arguments can be edited separately. */
struct cmdline cmdline_copy(const struct cmdline *line);
/* The last argument with this meaning, or NULL. */
struct argument *cmdline_last(const struct cmdline *line, enum meaning meaning);
/* Appends the edited words. A response file stays one, and stays the same file unless its words were edited.
 */
bool cmdline_write(const struct cmdline *line, strings *out);

#endif
