#include "wrappers/cc/pgo/options.h"

#include "wrappers/cc/pgo/foreign.h"

#define CLANG_NAMES "-static-func-full-module-prefix"

static const struct {
    unsigned family, since;
    unsigned all, none; /* Traits. */
    const char *words;
} options[] = {
    {IS_GCC, 0, TRAIT_PROFILE_GENERATE, TRAIT_COVERAGE | TRAIT_NO_NOTES, "-ftest-coverage"},
    {IS_GCC, 7, TRAIT_PROFILE_GENERATE | TRAIT_THREADS, TRAIT_PROFILE_UPDATE,
     "-fprofile-update=prefer-atomic"},
    {IS_GCC, 10, TRAIT_PROFILE_USE | TRAIT_THREADS, TRAIT_PROFILE_REPRODUCIBLE,
     "-fprofile-reproducible=multithreaded"},
    {IS_GCC, 10, TRAIT_PROFILE_USE, TRAIT_PROFILE_REPRODUCIBLE | TRAIT_THREADS,
     "-fprofile-reproducible=parallel-runs"},
    {IS_CLANG, 12, TRAIT_PROFILE_GENERATE | TRAIT_THREADS, TRAIT_PROFILE_UPDATE, "-fprofile-update=atomic"},
    {IS_CLANG, 5, TRAIT_PROFILE_GENERATE, 0, "-mllvm " CLANG_NAMES "=false"},
    {IS_CLANG, 5, TRAIT_PROFILE_USE, TRAIT_PROFILE_GENERATE, "-mllvm " CLANG_NAMES "=false"},
};

/* LLVM refuses an option that is given twice. */
static bool names_static_functions(const struct cmdline *line)
{
    vec_each(word, &line->words)
        if (strstr(*word, CLANG_NAMES))
            return true;
    return false;
}

void pgo_add_options(const struct call *call, strings *words)
{
    const struct cmdline *line = &call->line;
    if (line->stage < STAGE_COMPILE)
        return;
    if (!(line->languages & (LANGUAGE_C | LANGUAGE_CXX | LANGUAGE_PREPROCESSED | LANGUAGE_FORTRAN)))
        return;
    for (size_t i = 0; i < COUNT(options); i++) {
        if (!call_can(call, options[i].family) || call->abilities.version < options[i].since)
            continue;
        if ((line->traits & options[i].all) != options[i].all || line->traits & options[i].none)
            continue;
        if (strstr(options[i].words, CLANG_NAMES) &&
            (names_static_functions(line) || foreign_profile_names_source(call)))
            continue;
        strings_add_words(words, options[i].words);
    }
}
