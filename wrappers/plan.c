#include "wrappers/plan.h"

#define CODE_AND_MACROS (MAKES_CODE | MAPS_MACROS)
/* gcc checks a profile against the names that it saw, so both compiles must choose their method alike. */
#define PROFILES (TRAINS | USES_PROFILE)
#define NO_RESPELLING (COVERS | SHOWS_NAMES)
#define CHANGES_THE_COMPILE                                                                                  \
    (DO_MOVE | DO_CHECK | DO_PREPROCESS | DO_SEED | DO_REWRITE | DO_SORT | DO_STAGE_PROFILE | DO_DESCRIBE |  \
     DO_ALIAS)

/* Each row whose conditions hold adds to the set, and later rows see that. */
static const struct row {
    facts all, any, none, adds;
    const char *note;
} rows[] = {
    {.all = BY_GCC, .any = PROFILES, .adds = NUMBERS_BY_NAME},

    /* Where names get past the flags. */
    {.all = CODE_AND_MACROS | HAS_MACROS | NO_MACRO_FLAG,
     .adds = EMULATES | NEEDS_NAMES,
     "this compiler has no flag to map __FILE__"},
    {.all = CODE_AND_MACROS | IN_FORTRAN,
     .adds = EMULATES | STORES_NAMES | NEEDS_NAMES,
     "gfortran maps neither __FILE__ nor its run-time messages"},
    {.all = CODE_AND_MACROS | SANITIZES,
     .adds = STORES_NAMES | NEEDS_NAMES,
     "no flag maps a sanitizer's locations"},
    {.all = CODE_AND_MACROS | BY_CLANG | USES_OPENMP,
     .adds = STORES_NAMES | NEEDS_NAMES,
     "no flag maps clang's OpenMP locations"},
    {.all = MAKES_CODE | USES_LTO,
     .any = BY_GCC | BY_CLANG,
     .adds = STORES_NAMES,
     "no flag maps the names in LTO bytecode"},
    {.all = COVERS, .any = NEEDS_NAMES | STORES_NAMES, .note = "not mapped: gcov needs the real names"},
    {.all = COVERS | BY_CLANG | HAS_DEBUG_INFO,
     .note = "debug information not mapped: clang's notes for gcov take their names from it"},

    /* How the compiler gets to see other names. */
    {.all = MOVABLE,
     .any = NEEDS_NAMES | STORES_NAMES,
     .none = NO_RESPELLING | PROFILES | HAS_TABLES,
     .adds = DO_MOVE | DO_ALIAS | DO_HIDE_DIRECTORY,
     "move: compile from the root, where the mapped names are real ones"},
    {.all = NEEDS_NAMES | MAPPED_INPUT,
     .any = MAPPED_SOURCE | PROFILES | SHOWS_NAMES,
     .none = DO_MOVE | COVERS,
     .adds = DO_PREPROCESS,
     "preprocess: compile as called, then again from mapped, preprocessed text"},
    {.all = EMULATES | USES_LTO | BY_GCC | MAPPED_INPUT,
     .none = COVERS | DO_PREPROCESS,
     .adds = DO_PREPROCESS,
     "preprocess: bytecode cannot be checked for __FILE__, but preprocessed text can"},
    {.all = MAPPED_INPUT,
     .any = NEEDS_NAMES | STORES_NAMES,
     .none = NO_RESPELLING | DO_MOVE | DO_PREPROCESS,
     .adds = DO_ALIAS,
     "alias: reach each root through a descriptor"},
    {.all = MAKES_CODE | NUMBERS_BY_NAME | MAPPED_INPUT,
     .none = NO_RESPELLING | DO_ALIAS | DO_PREPROCESS,
     .adds = DO_ALIAS,
     "alias: gcc numbers static functions by their paths, and breaks ties by those numbers"},
    {.all = MAKES_CODE | EQUALS_IN_ROOT | MAPPED_INPUT,
     .none = NO_RESPELLING | DO_ALIAS | PROFILES,
     .adds = DO_ALIAS,
     "alias: a flag cannot name a root with '='"},
    {.all = CODE_AND_MACROS | BEHIND_CCACHE | MAPPED_INPUT,
     .none = NO_RESPELLING | PROFILES | DO_ALIAS | DO_PREPROCESS | LINKS | RECORDS_SWITCHES,
     .adds = DO_ALIAS,
     "alias: so that ccache sees the same names in every checkout"},
    {.all = ONLY_PREPROCESSES | MAPS_MACROS | MAPPED_INPUT,
     .any = NO_MACRO_FLAG | EQUALS_IN_ROOT,
     .adds = DO_FILTER | DO_ALIAS,
     "filter: map __FILE__ in the preprocessor's output"},
    {.all = MAKES_CODE | HAS_TABLES,
     .none = COVERS,
     .adds = DO_SORT,
     "sort: compile a copy whose tables are sorted"},
    {.all = DO_SORT | STORES_NAMES | NEEDS_NAMES,
     .none = DO_PREPROCESS,
     .adds = DO_PREPROCESS,
     "preprocess: so that the copy has the source's name"},

    /* What is looked at afterwards. */
    {.all = CODE_AND_MACROS | BY_CLANG | IN_CXX | MAPPED_INPUT,
     .none = COVERS | PROFILES | NEEDS_NAMES,
     .adds = DO_CHECK,
     "check: clang names a lambda by its place, so preprocess if the output holds one"},
    {.all = CODE_AND_MACROS,
     .any = NEEDS_NAMES | EQUALS_IN_ROOT,
     .none = COVERS | PROFILES | DO_PREPROCESS | DO_CHECK,
     .adds = DO_CHECK,
     "check: preprocess if the output still names a source"},

    /* The working directory, the output's name and the command line. */
    {.all = MAKES_CODE | USES_LTO | BY_GCC,
     .none = HAS_SEED,
     .adds = DO_SEED,
     "seed: derive -frandom-seed from the mapped output"},
    {.all = MAKES_CODE | USES_LTO,
     .any = BY_GCC | BY_CLANG,
     .none = COVERS | TRAINS,
     .adds = DO_HIDE_DIRECTORY},
    {.all = LINKS_HIDDEN_LTO, .none = COVERS | TRAINS, .adds = DO_HIDE_DIRECTORY},
    {.all = EQUALS_IN_ROOT, .any = MAKES_CODE | LINKS, .none = COVERS | TRAINS, .adds = DO_HIDE_DIRECTORY},
    {.all = MAKES_CODE | RECORDS_SWITCHES,
     .none = NO_RESPELLING | TRAINS | NUMBERS_BY_NAME,
     .adds = DO_OMIT_ROOTS | DO_ALIAS | DO_HIDE_DIRECTORY,
     "alias: keep every root off a command line that is recorded"},
    {.all = MAKES_CODE | IN_ASSEMBLY | BY_CLANG | HAS_DEBUG_INFO,
     .none = NO_RESPELLING | DO_PREPROCESS | LINKS,
     .adds = DO_ALIAS | DO_HIDE_DIRECTORY},
    {.all = MAKES_CODE | SPLITS_DWARF | MAPS_DEBUG,
     .none = DO_MOVE | COVERS | PROFILES,
     .adds = DO_RELATIVE_OUTPUT,
     "relative output: no flag maps the name of the .dwo file"},

    /* Profiles. */
    {.all = MAKES_CODE | NUMBERS_BY_NAME | ABSOLUTE_OUTPUT,
     .none = NO_RESPELLING | NAMES_PROFILE,
     .adds = DO_RELATIVE_OUTPUT},
    {.all = MAKES_CODE | TRAINS,
     .any = BY_GCC | BY_CLANG,
     .none = IS_PROBE | USES_PROFILE,
     .adds = DO_DESCRIBE,
     "describe: note the sources, for 'rbpath profile record'"},
    {.all = USES_PROFILE | HAS_RECORDING,
     .any = BY_GCC | BY_CLANG,
     .adds = DO_STAGE_PROFILE,
     "replay: take the profile from RBCC_PROFILE"},
    {.all = USES_PROFILE | NAMES_PROFILE | BY_GCC,
     .any = HAS_DEBUG_INFO | USES_LTO | HAS_RECORDING,
     .none = TRAINS,
     .adds = DO_STAGE_PROFILE | DO_DROP_PROFILE_PATHS,
     "stage: gcc would record the profile's path, so link the profile beside the object"},

    /* What only the rewriter reaches. */
    {.all = MAKES_ELF | MAKES_CODE | MAPS_DEBUG | NO_DEBUG_FLAG,
     .adds = DO_REWRITE,
     "rewrite: this compiler has no flag to map debug information"},
    {.all = MAKES_ELF | MAKES_CODE | HAS_DEBUG_INFO | NESTED_MAPS,
     .none = NO_DEBUG_FLAG | USES_LTO,
     .adds = DO_REWRITE | DO_OMIT_DEBUG_MAPS,
     "rewrite: of two maps, this compiler would apply the shorter"},
    {.all = MAKES_ELF | MAPS_DEBUG | IN_ASSEMBLY,
     .adds = DO_REWRITE,
     "rewrite: assemblers do not map every name"},
    {.all = MAKES_ELF | MAPS_DEBUG | IN_FORTRAN | HAS_DEBUG_INFO,
     .adds = DO_REWRITE,
     "rewrite: gfortran records its module directory"},
    {.all = MAKES_ELF | MAKES_CODE | MAPS_DEBUG | RECORDS_SWITCHES,
     .adds = DO_REWRITE,
     "rewrite: the command line is recorded"},
    {.all = MAKES_ELF | MAKES_CODE | MAPS_DEBUG, .any = SPLITS_DWARF | EQUALS_IN_ROOT, .adds = DO_REWRITE},
    {.all = LINKS | POSTLINK_ON,
     .adds = DO_REWRITE,
     "rewrite: if other objects bring a root into the debug data"},

    /* What needs a command for each source. */
    {.all = MAKES_CODE | MANY_SOURCES,
     .any = CHANGES_THE_COMPILE,
     .none = LINKS,
     .adds = DO_STEPS,
     "steps: compile one source at a time"},
    {.all = MAKES_CODE | LINKS | IN_ASSEMBLY,
     .any = BY_GCC | BY_CLANG,
     .none = SPLITS_DWARF | SHOWS_NAMES,
     .adds = DO_STEPS,
     "steps: assemble first, or the linker records a temporary name"},
    {.all = MAKES_CODE | LINKS, .any = DO_SORT, .adds = DO_STEPS, "steps: compile the tables first"},
};

struct plan plan_make(const struct call *call)
{
    struct plan plan = {0};
    if (call->untouched) {
        vec_push(&plan.notes, text_format("untouched: %s", call->untouched));
        return plan;
    }
    plan.set = facts_of(call);
    if (!call->abilities.known)
        vec_push(&plan.notes, "no flags: the compiler failed on a small test file");
    else if (!call->roots.rules.count)
        vec_push(&plan.notes, "no flags: there is no root; set RBCC_ROOT");
    else if (!(plan.set & NO_DEBUG_FLAG))
        vec_push(&plan.notes, "flags: pass each map to the compiler");
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        if ((plan.set & row->all) != row->all || (row->any && !(plan.set & row->any)) || plan.set & row->none)
            continue;
        plan.set |= row->adds;
        if (row->note)
            vec_push(&plan.notes, row->note);
    }
    return plan;
}
