/* One call of bison, yacc, flex, re2c or gperf: what it reads, and what it may write. */
#ifndef RBCC_GRAMMAR_H
#define RBCC_GRAMMAR_H

#include "common/project/map.h"
#include "wrappers/tool/role.h"

struct grammar {
    enum tool_kind kind;
    strings arguments; /* The arguments, less --file-prefix-map and -M. */
    strings inputs;
    strings named_outputs;
    struct buffer text; /* The text of all inputs. */
    map own_maps;       /* Weakest first. */
    const char *output, *prefix, *language;
    bool names_input, is_query, to_stdout, wants_reports;
};

bool grammar_parse(struct grammar *grammar, enum tool_kind kind, const strings *arguments);
/* The files that the call may write, as far as its options and inputs tell. */
strings grammar_possible_outputs(const struct grammar *grammar);
/* The same for bison's graph and XML reports, which do not pass through m4. */
strings grammar_possible_reports(const struct grammar *grammar);
/* True unless the output is certain to be C or C++. */
bool grammar_may_be_foreign(const struct grammar *grammar);

#endif
