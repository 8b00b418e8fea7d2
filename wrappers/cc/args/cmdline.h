/* A compiler driver's command line, parsed so that it can be edited and written out again. */
#ifndef RBCC_CMDLINE_H
#define RBCC_CMDLINE_H

#include "wrappers/cc/args/options.h"
#include "wrappers/tool/languages.h"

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
    const char *value; /* This is never NULL. */
    enum language language;
    const char *named_language; /* The language of the -x that governs an input, or NULL. */
    size_t first_word;
    struct place start, place; /* The places of the option and of its value. */
    bool inner;

    const char *replacement; /* The text that replaces the value. */
    bool dropped;
};

struct cmdline {
    strings given;
    strings words;    /* The words, with response files expanded. */
    VEC(size_t) ends; /* For each given word, where its words end. */
    VEC(struct argument) arguments;
    size_t options_end;    /* The number of the word `--`, or SIZE_MAX. */
    bool copies_responses; /* Even those that were not edited, as for a compiler that runs elsewhere. */
    enum stage stage;
    unsigned traits, languages;
    size_t source_count;
    const char *output; /* NULL without -o. */
};

#define is_source(argument) ((argument)->meaning == MEANS_INPUT && (argument)->language)

static inline bool names_a_directory(const struct argument *argument)
{
    if (argument->meaning == MEANS_INCLUDE_DIRECTORY)
        return true;
    return argument->meaning == MEANS_SYSTEM_DIRECTORY;
}

static inline bool names_an_input(const struct argument *argument)
{
    if (is_source(argument))
        return true;
    if (names_a_directory(argument))
        return true;
    return argument->meaning == MEANS_INCLUDE_FILE;
}

/* This never fails. What the compiler will reject anyway counts as a query, so that the compiler says why. */
void cmdline_parse(struct cmdline *line, const strings *given, bool quotes_as_shell);
/* A copy whose arguments can be edited separately. */
struct cmdline cmdline_copy(const struct cmdline *line);
/* The last argument with this meaning, or NULL. */
struct argument *cmdline_last(const struct cmdline *line, enum meaning meaning);
/* The first source, or NULL. */
struct argument *cmdline_source(const struct cmdline *line);
/* The main output of a command that has one; "-" for stdout. */
const char *cmdline_product(const struct cmdline *line);
/* The products that are files, and the .dwo files that may come with it. */
strings cmdline_outputs(const struct cmdline *line);
/* True for a name of the standard output. */
bool cmdline_is_stdout(const char *path);
/* The dependency files that the command may write. */
strings cmdline_dependency_files(const struct cmdline *line);
/* Drops the other inputs, the stage, the output and what is for the linker. */
void cmdline_keep_source(struct cmdline *line, const struct argument *source);
/* Lets an input's extension decide its language, in place of the -x before it. */
void cmdline_forget_language(struct cmdline *line, size_t input);
/* Appends the edited words, with `more` as the last options. A response file stays one, and stays the same
 * file unless its words were edited. */
bool cmdline_write(const struct cmdline *line, const strings *more, strings *out);

#endif
